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
    const Slot& slot = slots_[((bits >> 32) * slots_.size()) >> 32];
    const Words words = slot.words[static_cast<std::uint32_t>(bits) < slot.threshold ? 0 : 1];
    return words.first + rng.Below(words.count);
  }
  [[nodiscard]] double probability(WordId word) const { return probabilities_[word]; }

 private:
  // Neighbours in the vocabulary that have the same count. There are so few such stretches that
  // their table stays in the cache.
  struct Words {
    WordId first;
    WordId count;
  };
  // An alias table, so even the rarest word keeps its share.
  struct Slot {
    std::uint32_t threshold;
    Words words[2];  // Below the threshold, and from it on.
  };
  std::vector<Slot> slots_;
  std::vector<double> probabilities_;
};

}  // namespace wordshard
