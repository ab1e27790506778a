// The readers and writers behind LoadModel and SaveModel.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "model/byte_reader.h"
#include "model/word_sieve.h"
#include "wordshard/model/formats.h"
#include "wordshard/text/output_file.h"

namespace wordshard {

inline constexpr std::int64_t kMostDimensions = 1'000'000;
inline constexpr std::int32_t kFastTextMagic = 793712314;

// Grows with the rows that really arrive, so that a false header sets no memory aside.
class MatrixBuilder {
 public:
  // If just `expected_rows` arrive, they are never copied.
  explicit MatrixBuilder(std::size_t columns, std::size_t expected_rows = 0) : columns_(columns) {
    if (expected_rows > 0) pieces_.emplace_back(expected_rows, columns);
  }
  [[nodiscard]] std::span<float> AddRow();
  void DropLastRow() {
    --rows_;
    --rows_in_last_;
  }
  [[nodiscard]] Matrix Finish() &&;

 private:
  std::size_t columns_;
  std::size_t rows_ = 0;
  std::size_t rows_in_last_ = 0;
  std::vector<Matrix> pieces_;
};

// Refuses a NaN or an infinity.
void ReadBinaryRow(ByteReader& reader, std::span<float> row, std::string_view what);

// word2vec's text and binary files, and GloVe's.
[[nodiscard]] Model ReadWordRows(ByteReader& reader, const LoadOptions& options);
void WriteWordRows(const Model& model, ModelFormat format, OutputFile& file);
void WriteProjector(const Model& model, const std::string& prefix);

[[nodiscard]] Model ReadFastText(ByteReader& reader, ModelParts parts, std::size_t max_words);
void WriteFastText(const Model& model, OutputFile& file);

}  // namespace wordshard
