// A counting sort.
#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace wordshard {

// Sorts by a key below `groups`, keeping the order of equal keys. Returns where each group ends.
template <class Element, class Key>
std::vector<std::size_t> GroupBy(std::vector<Element>& elements, std::size_t groups,
                                 const Key& key) {
  std::vector<std::size_t> next(groups + 1);
  for (const Element& element : elements) ++next[key(element) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Element> grouped(elements.size());
  for (const Element& element : elements) grouped[next[key(element)]++] = element;
  elements = std::move(grouped);
  next.pop_back();
  return next;
}

}  // namespace wordshard
