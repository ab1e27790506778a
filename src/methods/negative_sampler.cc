#include "wordshard/methods/negative_sampler.h"

#include <cmath>

namespace wordshard {

NegativeSampler::NegativeSampler(std::span<const std::uint64_t> counts, double exponent) {
  double total = 0;
  for (const std::uint64_t count : counts) {
    total += probabilities_.emplace_back(std::pow(static_cast<double>(count), exponent));
  }
  std::vector<double> unplaced;  // In slots.
  std::vector<WordId> light;
  std::vector<WordId> heavy;
  for (WordId word = 0; word < counts.size(); ++word) {
    probabilities_[word] /= total;
    unplaced.push_back(probabilities_[word] * static_cast<double>(counts.size()));
    (unplaced[word] < 1 ? light : heavy).push_back(word);
    slots_.push_back({0, word});
  }
  while (!light.empty() && !heavy.empty()) {
    const WordId word = light.back();
    const WordId donor = heavy.back();
    light.pop_back();
    slots_[word] = {static_cast<std::uint32_t>(unplaced[word] * 0x1p32), donor};
    unplaced[donor] = (unplaced[donor] - 1) + unplaced[word];
    if (unplaced[donor] < 1) {
      heavy.pop_back();
      light.push_back(donor);
    }
  }
}

}  // namespace wordshard
