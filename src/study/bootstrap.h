// Draws bootstrap samples of test items, some of which stand or fall together.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "wordshard/base/random.h"

namespace wordshard {

class Bootstrap {
 public:
  // Items with the same key are one unit, and are drawn together. `name` seeds the draws.
  Bootstrap(std::string_view name, const std::vector<std::uint64_t>& keys)
      : seed_(StableHash(name)) {
    std::vector<std::uint64_t> distinct = keys;
    std::ranges::sort(distinct);
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    sizes_.resize(distinct.size());
    for (const std::uint64_t key : keys) {
      unit_of_.push_back(std::ranges::lower_bound(distinct, key) - distinct.begin());
      ++sizes_[unit_of_.back()];
    }
  }

  [[nodiscard]] std::size_t units() const { return sizes_.size(); }
  // How many items have this item's key.
  [[nodiscard]] int Sharers(std::size_t item) const { return sizes_[unit_of_[item]]; }

  // How often each item is in the sample. Sample 0 is the items as they are.
  [[nodiscard]] std::vector<int> Draw(std::size_t sample) const {
    std::vector<int> of_unit(units(), sample == 0 ? 1 : 0);
    Rng rng({seed_, sample});
    const auto count = static_cast<std::uint32_t>(units());
    for (std::uint32_t i = 0; sample > 0 && i < count; ++i) ++of_unit[rng.Below(count)];
    std::vector<int> of_item(unit_of_.size());
    std::ranges::transform(unit_of_, of_item.begin(), [&](auto unit) { return of_unit[unit]; });
    return of_item;
  }

 private:
  std::uint64_t seed_;
  std::vector<std::size_t> unit_of_;  // By item.
  std::vector<int> sizes_;            // By unit.
};

}  // namespace wordshard
