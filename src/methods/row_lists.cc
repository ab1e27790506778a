#include "wordshard/methods/row_lists.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>

#include "wordshard/base/grouping.h"
#include "wordshard/base/parallel.h"

namespace wordshard {
namespace {

constexpr std::size_t kWordsPerTask = 512;

// A bit for each bucket, and then each bucket's place among those that are set.
class BucketSet {
 public:
  explicit BucketSet(std::uint64_t buckets) : bits_(DivideRoundingUp(buckets, 64)) {}

  // Safe from several threads.
  void Add(std::uint32_t bucket) {
    const std::atomic_ref bits(bits_[bucket / 64]);
    if ((bits & Bit(bucket)) == 0) bits |= Bit(bucket);
  }
  // Returns them in order.
  std::vector<std::uint32_t> Number() {
    std::vector<std::uint32_t> buckets;
    before_.resize(bits_.size());
    for (std::uint32_t i = 0; i < bits_.size(); ++i) {
      before_[i] = static_cast<std::uint32_t>(buckets.size());
      for (std::uint64_t left = bits_[i]; left != 0; left &= left - 1) {
        buckets.push_back(i * 64 + std::countr_zero(left));
      }
    }
    return buckets;
  }
  [[nodiscard]] std::uint32_t NumberOf(std::uint32_t bucket) const {
    return before_[bucket / 64] + std::popcount(bits_[bucket / 64] & (Bit(bucket) - 1));
  }

 private:
  static std::uint64_t Bit(std::uint32_t bucket) { return std::uint64_t{1} << bucket % 64; }

  std::vector<std::uint64_t> bits_;
  std::vector<std::uint32_t> before_;
};

// The most used first. Those that are used equally come as the words first have them.
std::vector<std::uint32_t> BucketRowsByUse(const Vocabulary& vocabulary, const InputLists& lists,
                                           std::size_t rows) {
  std::vector<std::uint32_t> order;
  std::vector<std::uint64_t> uses(rows);
  for (WordId word = 0; word < vocabulary.size(); ++word) {
    for (const InputRow input : lists[word].subspan(1)) {
      if (uses[input.row] == 0) order.push_back(input.row);
      uses[input.row] += 1 + vocabulary.counts()[word];  // A starting model's counts may be zero.
    }
  }
  // Most are used little, and a counting sort places those.
  constexpr std::uint64_t kMany = 1 << 14;
  const std::vector<std::size_t> ends =
      GroupBy(order, kMany, [&](auto row) { return kMany - std::min(uses[row], kMany); });
  std::ranges::stable_sort(std::span(order).first(ends[0]),
                           [&](auto a, auto b) { return uses[a] > uses[b]; });
  return order;
}

}  // namespace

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

InputLayout::InputLayout(const Vocabulary& vocabulary, NgramRule rule, int threads)
    : index{rule}, stored_rows(vocabulary.size()) {
  const auto words = static_cast<WordId>(vocabulary.size());
  const auto for_each_word = [&](const auto& body) {
    ParallelBatches(threads, words, kWordsPerTask, [&](Interval batch, int /*thread*/) {
      for (auto word = static_cast<WordId>(batch.begin); word < batch.end; ++word) body(word);
    });
  };
  std::vector<std::uint32_t> sizes(words, 1);
  std::vector<std::vector<std::uint32_t>> hashed(DivideRoundingUp(words, kWordsPerTask));
  BucketSet used(rule.buckets);
  for_each_word([&](WordId word) {
    if (rule.buckets == 0) return;
    for (const std::uint32_t bucket : rule.BucketsOf(vocabulary.word(word))) {
      hashed[word / kWordsPerTask].push_back(bucket);
      used.Add(bucket);
      ++sizes[word];
    }
  });
  index.buckets = used.Number();
  lists = InputLists(sizes);
  ParallelBatches(threads, words, kWordsPerTask, [&](Interval batch, int /*thread*/) {
    const std::vector<std::uint32_t> buckets = std::move(hashed[batch.begin / kWordsPerTask]);
    auto bucket = buckets.begin();
    for (auto word = static_cast<WordId>(batch.begin); word < batch.end; ++word) {
      lists[word][0].row = word;
      for (InputRow& input : lists[word].subspan(1)) input.row = words + used.NumberOf(*bucket++);
    }
  });
  if (rule.buckets > 0) malloc_trim(0);  // The heap would keep the hashes' room beside the model.

  std::iota(stored_rows.begin(), stored_rows.end(), 0);
  std::ranges::copy(BucketRowsByUse(vocabulary, lists, words + index.buckets.size()),
                    std::back_inserter(stored_rows));
  memory_rows.resize(stored_rows.size());
  for (std::uint32_t row = 0; row < stored_rows.size(); ++row) memory_rows[stored_rows[row]] = row;
  for_each_word([&](WordId word) {
    for (InputRow& input : lists[word]) input.row = memory_rows[input.row];
  });
}

}  // namespace wordshard
