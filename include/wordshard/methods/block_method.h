// What a method that trains on blocks of the co-occurrence matrix tells the driver.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wordshard/base/matrix.h"
#include "wordshard/cooc/block_grid.h"
#include "wordshard/cooc/layering.h"
#include "wordshard/kernels/cell.h"
#include "wordshard/kernels/loss_sum.h"
#include "wordshard/methods/start.h"
#include "wordshard/methods/tiles.h"
#include "wordshard/store/hdf5_file.h"

namespace wordshard {

// A matrix with a row for each word.
struct WordMatrix {
  std::string name;
  std::size_t columns = 0;
};

// A word has every parameter twice: as a row of the counts, and as a column.
enum class Side { kRows, kColumns };

// Some words' rows of each parameter, in the order of BlockMethod::parameters.
using BlockParameters = std::span<const MatrixView>;

struct BlockTask {
  BlockName name;          // Without a layer.
  std::uint64_t step = 0;  // Of the run. An epoch has one for each block in a row.
  std::span<const std::span<const Cell>> cells;  // By layer.
  BlockParameters rows;
  BlockParameters columns;
  int slot = 0;  // Below the number of threads. No other block has it until this one is done.
};

class BlockMethod {
 public:
  BlockMethod(BlockGrid word_grid, Layering counted)
      : grid(word_grid), layering(std::move(counted)) {}
  virtual ~BlockMethod() = default;

  // Gives a block's cells, which come sorted by row and column, their form for training.
  virtual void Arrange(BlockName name, std::vector<Cell>& cells) const = 0;
  // Gets each word's sum of arranged cells, before any training.
  virtual void SetRowSums(std::span<const double> /*sums*/) {}
  // The loss of a model of zeros on a block.
  [[nodiscard]] virtual LossSum UntrainedLoss(BlockName name,
                                              std::span<const Cell> cells) const = 0;
  // Sets one word's row of each parameter, which starts as zeros.
  virtual void Initialize(Side side, WordId word, BlockParameters matrices,
                          std::size_t row) const = 0;
  // Before any training.
  virtual void SetThreads(int /*threads*/) {}
  // The tiles that train a block. `task` lasts until they are done. Called from many threads; the
  // result must not depend on which, nor on those that take the tiles.
  [[nodiscard]] virtual TileStages Stages(const BlockTask& task) = 0;
  // What an epoch with so many cells takes on one core, for the cost model.
  [[nodiscard]] virtual double EpochSeconds(double cells) const = 0;
  // Sets some words' rows of each output, which start as zeros.
  virtual void Finish(BlockParameters rows, BlockParameters columns,
                      std::span<const MatrixView> results) const = 0;
  // Adds what else a reader of the outputs needs.
  virtual void Describe(Hdf5File& /*file*/) const {}

  const BlockGrid grid;
  const Layering layering;
  std::vector<WordMatrix> parameters;
  std::vector<WordMatrix> outputs;  // "vectors" is one.
  std::size_t thread_bytes = 0;
  double threads_per_block = 1;  // That its tiles keep busy.
};

// An AdaGrad sum so large that no step changes its parameter.
inline constexpr float kFrozenSum = 1e36F;

// The outputs of a method whose first parameter is a vector: its two sides, and their sum.
[[nodiscard]] std::vector<WordMatrix> SummedOutputs(std::size_t dim);
void FinishSummed(BlockParameters rows, BlockParameters columns,
                  std::span<const MatrixView> results);
// One side of a starting word: as it was if `method` made the model, and otherwise half its vector.
void StartSummed(const Model& start, std::string_view method, WordId word, Side side,
                 std::span<float> values);

}  // namespace wordshard
