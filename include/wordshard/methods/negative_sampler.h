// Draws words in proportion to a power of their counts.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordshard/base/random.h"
#include "wordshard/text/word_table.h"

namespace wordshard {

class NegativeSampler {
 public:
  NegativeSampler(std::span<const std::uint64_t> counts, double exponent);

  // The caller owns the generator, so threads share one sampler without locks.
  [[nodiscard]] WordId Draw(Rng& rng) const {
    const std::uint64_t bits = rng.Next();
    const auto own = static_cast<WordId>(((bits >> 32) * slots_.size()) >> 32);
    const Slot slot = slots_[own];
    // Arithmetic, since a branch here would be mispredicted after waiting for memory.
    const auto keep = static_cast<WordId>(static_cast<std::uint32_t>(bits) < slot.threshold);
    return slot.alias + keep * (own - slot.alias);
  }
  [[nodiscard]] double probability(WordId word) const { return probabilities_[word]; }

 private:
  // An alias table, so even the rarest word keeps its share.
  struct Slot {
    std::uint32_t threshold;
    WordId alias;
  };
  std::vector<Slot> slots_;
  std::vector<double> probabilities_;
};

}  // namespace wordshard
