#include "wordshard/methods/negative_sampler.h"

#include <cmath>

namespace wordshard {

NegativeSampler::NegativeSampler(std::span<const std::uint64_t> counts, double exponent) {
  double total = 0;
  for (const std::uint64_t count : counts) {
    total += probabilities_.emplace_back(std::pow(static_cast<double>(count), exponent));
  }
  for (WordId word = 0; word < counts.size(); ++word) {
    probabilities_[word] /= total;
    if (word == 0 || counts[word] != counts[word - 1])
      slots_.push_back({0, {{word, 0}, {word, 0}}});
    for (Words& words : slots_.back().words) ++words.count;
  }
  std::vector<double> unplaced;  // In slots.
  std::vector<std::size_t> light;
  std::vector<std::size_t> heavy;
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    const auto [first, count] = slots_[slot].words[0];
    unplaced.push_back(probabilities_[first] * count * static_cast<double>(slots_.size()));
    (unplaced[slot] < 1 ? light : heavy).push_back(slot);
  }
  while (!light.empty() && !heavy.empty()) {
    const std::size_t slot = light.back();
    const std::size_t donor = heavy.back();
    light.pop_back();
    slots_[slot].threshold = static_cast<std::uint32_t>(unplaced[slot] * 0x1p32);
    slots_[slot].words[1] = slots_[donor].words[0];
    unplaced[donor] = (unplaced[donor] - 1) + unplaced[slot];
    if (unplaced[donor] < 1) {
      heavy.pop_back();
      light.push_back(donor);
    }
  }
}

}  // namespace wordshard
