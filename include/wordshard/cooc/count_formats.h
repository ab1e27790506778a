// Counts as text triples, and as GloVe's record and vocabulary files.
#pragma once

#include <string>

#include "wordshard/cooc/counts_file.h"

namespace wordshard {

// Both write the symmetric matrix at the file's own window and weighting, by row and then column.
// They hold it in memory, at 12 bytes a cell, as does the import.
void WriteTriples(const CountsFile& counts, const std::string& path);
void WriteGloveCounts(const CountsFile& counts, const std::string& records_path,
                      const std::string& vocabulary_path);

// The records may be in any order.
void ImportGloveCounts(const std::string& records_path, const std::string& vocabulary_path,
                       int block_size, const std::string& path);

}  // namespace wordshard
