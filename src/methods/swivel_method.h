// What Swivel's two ways of treating unseen pairs share.
#pragma once

#include <memory>
#include <vector>

#include "wordshard/methods/block_method.h"
#include "wordshard/methods/swivel.h"

namespace wordshard {

class SwivelMethod : public BlockMethod {
 public:
  SwivelMethod(const MethodOptions& options, const Vocabulary& vocabulary, Start start);

  void Arrange(BlockName name, std::vector<Cell>& cells) const final;
  void SetRowSums(std::span<const double> sums) override;
  [[nodiscard]] LossSum UntrainedLoss(BlockName name, std::span<const Cell> cells) const final;
  void Initialize(Side side, WordId word, BlockParameters matrices, std::size_t row) const final;
  TileStages Stages(const BlockTask& task) final;
  void Finish(BlockParameters rows, BlockParameters columns,
              std::span<const MatrixView> results) const final;

 protected:
  static constexpr std::size_t kVectors = 0;  // The first parameter. The second is for AdaGrad.
  static constexpr std::size_t kSums = 1;

  // By place: log(row sum + 1) - log(total + 1) / 2.
  [[nodiscard]] std::span<const float> OffsetsOf(std::size_t block) const {
    return offsets_.row(block).first(grid.SizeOf(block));
  }
  [[nodiscard]] const MethodOptions& options() const { return options_; }
  [[nodiscard]] std::size_t dim() const { return options_.common.dim; }
  [[nodiscard]] std::size_t repeats() const {
    return DivideRoundingUp(options_.Of<SwivelOptions>().fewest_steps, grid.blocks());
  }
  // The gradient of --length-penalty, for a step that a word takes in so many blocks of an epoch.
  void AddPenalty(ConstMatrixView vectors, std::size_t blocks, MatrixView gradients) const;

 private:
  virtual void Order(BlockName name, std::vector<Cell>& cells) const = 0;
  virtual void StartSums(WordId word, float sum, std::span<float> sums) const = 0;
  // Its tiles give the block's loss, without the penalty. A small vocabulary repeats each block.
  [[nodiscard]] virtual TileStages Step(const BlockTask& task, std::size_t repeat) = 0;

  [[nodiscard]] std::uint64_t Occurrences(WordId word) const;
  void AddOccurrences(std::size_t block, std::vector<Cell>& cells) const;

  MethodOptions options_;
  const Vocabulary& vocabulary_;
  Start start_;
  Matrix offsets_;
};

[[nodiscard]] std::unique_ptr<BlockMethod> MakeExactSwivel(const MethodOptions& options,
                                                           const Vocabulary& vocabulary,
                                                           Start start);
[[nodiscard]] std::unique_ptr<BlockMethod> MakeSampledSwivel(const MethodOptions& options,
                                                             const Vocabulary& vocabulary,
                                                             Start start);

}  // namespace wordshard
