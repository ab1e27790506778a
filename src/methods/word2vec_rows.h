// How the rows that word2vec and fastText train relate to a stored model's vectors. A vector is the
// mean of a word's input rows, with a share of its own, plus a share of its output row, less any
// centre.
#pragma once

#include <optional>
#include <span>

#include "wordshard/methods/row_lists.h"
#include "wordshard/methods/start.h"
#include "wordshard/methods/word2vec_options.h"

namespace wordshard {

// Whether a run with these options can go on with the model's output rows.
[[nodiscard]] bool OutputsCarryOver(const Model& start, const PredictionOptions& options);

class Word2VecRows {
 public:
  // All but `rule` must outlive this.
  Word2VecRows(const Vocabulary& vocabulary, NgramRule rule, const MethodOptions& options,
               Start start, int threads);

  [[nodiscard]] InputLists& lists() { return layout_.lists; }
  [[nodiscard]] const InputLists& lists() const { return layout_.lists; }
  // The input rows, in the order of a file.
  [[nodiscard]] RowOrder stored_order() const { return layout_.memory_rows; }

  // For each row, whether it is a part of a vector that the starting model gives.
  [[nodiscard]] std::vector<bool> InheritedInputs() const;
  [[nodiscard]] std::optional<WordId> InheritedOutput(WordId row) const;
  // These set a row of zeros to its starting value.
  void StartInput(std::uint32_t row, std::span<float> values) const;
  void StartOutput(WordId row, std::span<float> values) const;

  // The shares and the centre are first folded into `inputs`, so that the plain mean of stored rows
  // is the vector of any word, known or not, to us and to other programs.
  void Save(MatrixView inputs, ConstMatrixView outputs, Hdf5File& file) const;

 private:
  [[nodiscard]] bool StartHasOurNgrams() const;
  [[nodiscard]] float RowCount(WordId word) const;
  [[nodiscard]] float OwnRowShare() const;
  [[nodiscard]] std::optional<WordId> Frozen(WordId word) const;
  // The word's own row, as the starting model would store it.
  void TakeFinalRow(WordId word, WordId old, std::span<float> values) const;
  void Centre(MatrixView inputs) const;
  void FoldShares(MatrixView inputs, ConstMatrixView outputs) const;
  void MakeVector(WordId word, ConstMatrixView inputs, std::span<float> vector) const;

  const Vocabulary& vocabulary_;
  const MethodOptions& options_;
  Start start_;
  int threads_;
  InputLayout layout_;
};

}  // namespace wordshard
