#include <omp.h>

#include "python/bindings.h"
#include "wordshard/base/version.h"
#include "wordshard/model/queries.h"

namespace wordshard::python {
namespace {

py::array Wrap(ConstMatrixView matrix, py::handle owner) {
  return py::array_t<float>({matrix.rows(), matrix.columns()},
                            {matrix.stride() * sizeof(float), sizeof(float)}, matrix.data(), owner);
}

void Raise(const char* name, const Error& error) {
  PyErr_SetObject(py::module_::import("wordshard.errors").attr(name).ptr(),
                  TextOf(error.what()).ptr());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
void Translate(std::exception_ptr failure) {
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const NoVector& error) {
    Raise("NoVectorError", error);
  } catch (const Error& error) {
    Raise("Error", error);
  }
}

}  // namespace

py::array ArrayOf(Matrix matrix) {
  const ConstMatrixView view = matrix.view();
  return Wrap(view, py::capsule(new Matrix(std::move(matrix)),
                                [](void* owned) { delete static_cast<Matrix*>(owned); }));
}

py::array ViewOf(ConstMatrixView matrix, py::handle owner) {
  py::array array = Wrap(matrix, owner);
  array.attr("setflags")(false);
  return array;
}

py::str TextOf(std::string_view bytes) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace"));
}

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(Translate);
  module.attr("version") = Version();
  module.def("release_threads", [] { omp_pause_resource_all(omp_pause_soft); });
  BindModel(module);
  BindComparing(module);
  BindTraining(module);
}

}  // namespace wordshard::python
