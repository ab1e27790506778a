// The training step that word2vec and fastText share, applied to a run of windows.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "wordshard/base/matrix.h"
#include "wordshard/kernels/loss_sum.h"

namespace wordshard {

// A step takes this many of a window's inputs and outputs at once, and updates each from the
// values that the others had before it. Larger windows take several steps.
inline constexpr std::size_t kStepInputs = 12;
inline constexpr std::size_t kStepOutputs = 6;

// An output row's number, with this bit if its label is 1.
inline constexpr std::uint32_t kPositive = std::uint32_t{1} << 31;

// An input row's number, and the factor on the steps that one word gives it.
struct InputRow {
  std::uint32_t row = 0;
  float pace = 1;
};

[[nodiscard]] inline float MeanPace(std::span<const InputRow> rows) {
  float sum = 0;
  for (const InputRow input : rows) sum += input.pace;
  return sum / static_cast<float>(std::ssize(rows));
}

// What is fixed about an output row.
struct OutputRule {
  float pace = 1;  // The factor on its steps.
  float bias = 0;  // Added to its scores.
};

// Weight decay is applied in one window of so many, that much more strongly.
inline constexpr std::size_t kDecayInterval = 16;

// One position of the text. Its window is the positions around it, without itself.
struct Window {
  std::span<const InputRow> input_rows;    // This position's vector is their mean.
  std::span<const std::uint32_t> outputs;  // What the window must predict.
  std::uint16_t before = 0;
  std::uint16_t after = 0;

  [[nodiscard]] std::size_t neighbors() const { return before + after; }
  // The position of the nth neighbour, if this window's own is `center`.
  [[nodiscard]] std::size_t Neighbor(std::size_t center, std::size_t n) const {
    return center - before + n + (n >= before ? 1 : 0);
  }
};

// CBOW takes the means of a batch of windows, trains those, and then passes their changes to the
// inputs. Window i of a batch is in group i % groups, and a group's windows share their negatives.
struct CbowBatch {
  static constexpr std::size_t kMostMembers = 8;

  std::size_t groups = 1;
  std::size_t members = 1;    // Of each group.
  std::size_t negatives = 0;  // Of each group.

  [[nodiscard]] std::size_t windows() const { return groups * members; }
};

// The means of the first words, which are trained in their rows' stead for several uses. That saves
// most of the memory traffic of n-grams. Threads that share the inputs share these too.
struct HeldMeans {
  static constexpr int kUnread = -1;
  struct alignas(64) Word {
    std::span<const InputRow> rows;
    int uses = 1;  // Between renewals, on average.
    float pace = 1;
    std::atomic<int> uses_left = kUnread;
    std::atomic_flag renewing;
  };

  HeldMeans(std::size_t count, std::size_t dim);
  // Call it for each word, whose number is its first row. `rows` must outlive this.
  void Hold(std::size_t word, std::span<const InputRow> rows, int uses);

  std::vector<Word> words;
  Matrix means;  // Two rows for each: its value, and the value that it was read with.
};

// Recent copies of vectors that a matrix's rows were multiplied with.
struct PartnerSample {
  Matrix vectors;
  std::size_t taken = 0;     // The next goes in row taken % rows.
  std::size_t interval = 1;  // In windows.
};

// A matrix under training. Copies that merge also track what their rule needs; otherwise the
// pointers are null.
struct TrainedMatrix {
  MatrixView rows;
  float* curvature = nullptr;  // For each row, the sum of pace x rate x sigma x (1 - sigma).
  PartnerSample* partners = nullptr;
  // Above 1, the curvature may be estimated from one window in so many.
  std::size_t curvature_interval = 1;
};

// Position weights take their steps from one window of so many, that much larger.
inline constexpr std::size_t kPositionWeightInterval = 4;

// Gives each column a mean square of 1. A column's scale could otherwise pass between the weights
// and the inputs, which would undo their decay and change their rate.
void ScalePositionWeights(ConstMatrixView trained, MatrixView scaled);

[[nodiscard]] bool PairedProductsAreFaster();

// Use one for each thread. Threads share the matrices without locks.
class WindowTrainer {
 public:
  struct Setup {
    TrainedMatrix inputs;
    TrainedMatrix outputs;
    std::span<const OutputRule> output_rules;
    std::size_t reach = 0;  // No window is wider on either side.
    // CBOW predicts from the mean of all the window's input rows, and adds the whole gradient to
    // each. Skip-gram predicts from each neighbour.
    std::optional<CbowBatch> cbow;
    float weight_decay = 0;  // Each pair's loss gains half of this times its two squared lengths.
    std::size_t cold_outputs = 0;  // How many of a window's first outputs are worth prefetching.
    HeldMeans* held = nullptr;
    // Lets a step cut its operands to bfloat16, where the CPU can multiply those in pairs.
    bool pair_operands = false;
    // For CBOW, or empty: a row for each distance from -reach to reach but 0, which multiplies the
    // input there column by column, once it is scaled.
    MatrixView position_weights;
    float position_pace = 1;
  };
  explicit WindowTrainer(const Setup& setup);

  // A position of one row is trained in place. The mean of several is read when it comes within
  // reach, and trained at their mean pace. When it leaves, each takes the change at its own pace.
  // The loss has one term for each prediction, and leaves out the weight decay.
  // `negatives` are those of CBOW's groups, in order. One that is a window's first output is
  // skipped.
  LossSum Train(std::span<const Window> windows, std::span<const std::uint32_t> negatives,
                float rate);
  // Adds the changes of the held means to their rows.
  void Flush() const;

  struct Memory {
    static constexpr std::size_t kRunningSumColumns = 64;  // A batch's then fit in the L1 cache.
    Matrix ring;  // Two rows for each position within reach, as in HeldMeans.
    Matrix zeros;
    Matrix means;
    Matrix trained;
    Matrix running_sums;
    Matrix position_weights;  // As scaled, and then their steps.
    std::size_t earlier_windows = 0;
  };

 private:
  Setup setup_;
  Memory memory_;
};

}  // namespace wordshard
