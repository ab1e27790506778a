// Writes a matrix to a file on all threads.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "wordshard/store/hdf5_file.h"

namespace wordshard {

// `make` sets all of one row, and is called from any thread.
void WriteMadeRows(Hdf5File& file, const std::string& name, std::size_t rows, std::size_t columns,
                   int threads, const std::function<void(std::size_t, std::span<float>)>& make);

// The file's rows are order[0], order[1] and so on.
void WriteRowsInOrder(Hdf5File& file, const std::string& name, ConstMatrixView matrix,
                      RowOrder order, int threads);

}  // namespace wordshard
