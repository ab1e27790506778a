// The readers and writers behind LoadModel and SaveModel.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "model/byte_reader.h"
#include "wordshard/model/formats.h"
#include "wordshard/store/atomic_file.h"

namespace wordshard {

inline constexpr std::int64_t kMostDimensions = 1'000'000;
inline constexpr std::int32_t kFastTextMagic = 793712314;

// Grows with the rows that really arrive, so that a false header sets no memory aside.
class MatrixBuilder {
 public:
  explicit MatrixBuilder(std::size_t columns) : columns_(columns) {}
  [[nodiscard]] std::span<float> AddRow();
  [[nodiscard]] Matrix Finish() &&;

 private:
  std::size_t columns_;
  std::size_t rows_ = 0;
  std::size_t rows_in_last_ = 0;
  std::vector<Matrix> pieces_;
};

// Each refuses what no model may hold: a word that is repeated or not text; a NaN or an infinity.
void AddWord(Vocabulary& vocabulary, std::string_view word, std::uint64_t count,
             const ByteReader& reader, std::uint64_t line = 0);
void ReadBinaryRow(ByteReader& reader, std::span<float> row, std::string_view what);

// word2vec's text and binary files, and GloVe's.
[[nodiscard]] Model ReadWordRows(ByteReader& reader);
void WriteWordRows(const Model& model, ModelFormat format, AtomicFile& file);
void WriteProjector(const Model& model, const std::string& prefix);

[[nodiscard]] Model ReadFastText(ByteReader& reader, ModelParts parts);
void WriteFastText(const Model& model, AtomicFile& file);

}  // namespace wordshard
