// The parts of the module wordshard._core. Only the package's own Python calls it.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <string_view>

#include "wordshard/base/matrix.h"

namespace wordshard::python {

namespace py = pybind11;

// Neither copies. The first takes the matrix over; the second is read-only, and keeps `owner`
// alive.
[[nodiscard]] py::array ArrayOf(Matrix matrix);
[[nodiscard]] py::array ViewOf(ConstMatrixView matrix, py::handle owner);
// For messages, which may quote a file's bad bytes.
[[nodiscard]] py::str TextOf(std::string_view bytes);

void BindModel(py::module_& module);
void BindComparing(py::module_& module);
void BindTraining(py::module_& module);

}  // namespace wordshard::python
