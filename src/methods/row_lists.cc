#include "wordshard/methods/row_lists.h"

#include <algorithm>
#include <numeric>

namespace wordshard {

RowLists HuffmanPaths(std::span<const std::uint64_t> counts) {
  const std::size_t words = counts.size();
  // Leaves, then inner nodes. Weights of zero would chain into a path as long as their number.
  std::vector<std::uint64_t> weights;
  for (const std::uint64_t count : counts) weights.push_back(std::max<std::uint64_t>(count, 1));
  std::vector<std::size_t> leaves(words);
  std::iota(leaves.begin(), leaves.end(), 0);
  std::ranges::stable_sort(leaves, [&](auto a, auto b) { return weights[a] > weights[b]; });

  std::size_t next_inner = words;
  const auto take_lightest = [&] {
    if (leaves.empty() ||
        (next_inner < weights.size() && weights[next_inner] <= weights[leaves.back()])) {
      return next_inner++;
    }
    const std::size_t leaf = leaves.back();
    leaves.pop_back();
    return leaf;
  };
  const std::size_t root = 2 * words - 2;
  std::vector<std::uint32_t> parents(root);
  for (std::uint32_t node = 0; node + 1 < words; ++node) {
    const std::size_t first = take_lightest();
    const std::size_t second = take_lightest();
    parents[first] = node | kPositive;
    parents[second] = node;
    weights.push_back(weights[first] + weights[second]);
  }

  RowLists paths;
  for (std::size_t word = 0; word < words; ++word) {
    for (std::size_t node = word; node != root; node = words + (parents[node] & ~kPositive)) {
      paths.Add(parents[node]);
    }
    paths.EndList();
  }
  return paths;
}

BucketIndex BucketsInUse(const Vocabulary& vocabulary, NgramRule rule) {
  BucketIndex index{rule};
  for (WordId id = 0; id < vocabulary.size(); ++id) {
    std::ranges::copy(rule.BucketsOf(vocabulary.word(id)), std::back_inserter(index.buckets));
  }
  std::ranges::sort(index.buckets);
  index.buckets.erase(std::ranges::unique(index.buckets).begin(), index.buckets.end());
  index.buckets.shrink_to_fit();
  return index;
}

InputLayout::InputLayout(const Vocabulary& vocabulary, const BucketIndex& index)
    : stored_rows(vocabulary.size()), memory_rows(vocabulary.size() + index.buckets.size()) {
  const auto words = static_cast<WordId>(vocabulary.size());
  std::iota(stored_rows.begin(), stored_rows.end(), 0);
  std::vector<std::uint64_t> uses(memory_rows.size());
  for (WordId id = 0; id < words; ++id) {
    lists.Add({id});
    for (const std::uint32_t bucket : index.rule.BucketsOf(vocabulary.word(id))) {
      const std::uint32_t row = words + *index.RowOf(bucket);
      lists.Add({row});
      if (uses[row] == 0) stored_rows.push_back(row);
      uses[row] += 1 + vocabulary.counts()[id];  // A starting model's counts may be zero.
    }
    lists.EndList();
  }
  std::ranges::stable_sort(std::span(stored_rows).subspan(words),
                           [&](auto a, auto b) { return uses[a] > uses[b]; });
  for (std::uint32_t row = 0; row < stored_rows.size(); ++row) memory_rows[stored_rows[row]] = row;
  for (WordId id = 0; id < words; ++id) {
    for (InputRow& input : lists[id]) input.row = memory_rows[input.row];
  }
}

}  // namespace wordshard
