// The training step that word2vec and fastText share, applied to a run of windows.
#pragma once

#include <cstdint>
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
};

// Recent copies of vectors that a matrix's rows were multiplied with.
struct PartnerSample {
  Matrix vectors;
  std::size_t taken = 0;     // The next goes in row taken % rows.
  std::size_t interval = 1;  // In windows.
};

// A matrix under training. Replicas also track what their merge rule needs; otherwise the last two
// are null.
struct TrainedMatrix {
  MatrixView rows;
  float* curvature = nullptr;  // For each row, the sum of pace x rate x sigma x (1 - sigma).
  PartnerSample* partners = nullptr;
};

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
    bool cbow = false;
    float weight_decay = 0;  // Each pair's loss gains half of this times its two squared lengths.
    std::size_t cold_outputs = 0;  // How many of a window's first outputs are worth prefetching.
    // A position whose first input row is below `held_words` keeps its mean in this thread for
    // `held_uses` visits, which saves most of the memory traffic of a frequent word's n-grams.
    std::size_t held_words = 0;
    std::size_t held_uses = 1;
    // Lets skip-gram cut its operands to bfloat16, where the CPU can multiply those in pairs.
    bool pair_operands = false;
  };
  explicit WindowTrainer(const Setup& setup);

  // A position of one row is trained in place. The mean of several is read when it comes within
  // reach, and trained at their mean pace. When it leaves, each takes the change at its own pace.
  // The loss has one term for each prediction, and leaves out the weight decay.
  LossSum Train(std::span<const Window> windows, float rate);
  // Adds the changes of the held means to their rows. Their lists of rows must last until then.
  void Flush();

  struct HeldWord {
    std::span<const InputRow> rows;  // Empty until its mean is read.
    std::size_t uses = 0;
  };
  // Each mean takes two rows: its value, and the value that it was read with.
  struct Memory {
    Matrix ring;  // CBOW's hidden vector, and then a slot for each position within reach.
    Matrix held_means;
    std::vector<HeldWord> held;
  };

 private:
  Setup setup_;
  Memory memory_;
};

}  // namespace wordshard
