#include "wordshard/cooc/layering.h"

namespace wordshard {

Layering Layering::Summed(int window, Weighting weighting) {
  Layering layering = Separate(window, weighting, true);
  for (Term& term : layering.by_distance) term.layer = 0;
  return layering;
}

Layering Layering::Separate(int window, Weighting weighting, bool symmetric) {
  Layering layering{.symmetric = symmetric};
  for (std::size_t distance = 1; distance <= static_cast<std::size_t>(window); ++distance) {
    const std::uint64_t divisor = weighting == Weighting::kHarmonic ? distance : 1;
    layering.by_distance.push_back({distance - 1, (kCountUnit + divisor / 2) / divisor});
  }
  return layering;
}

}  // namespace wordshard
