#include "wordshard/cooc/counts.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "wordshard/base/copy.h"
#include "wordshard/base/error.h"

namespace wordshard {

CountSummer::CountSummer(std::size_t block_size)
    : row_starts_(block_size + 1),
      sums_(block_size),
      used_(DivideRoundingUp(block_size, 64)),
      used_words_(DivideRoundingUp(block_size, 4096)) {}

std::vector<CountSummer> CountSummer::ForEach(int threads, std::size_t block_size) {
  std::vector<CountSummer> summers;
  const std::size_t usual = std::min<std::size_t>(block_size * block_size, 1 << 20);
  while (std::ssize(summers) < threads) {
    CountSummer& summer = summers.emplace_back(block_size);
    summer.cells_.Room(usual);
    summer.spare_.Room(usual);
  }
  return summers;
}

void CountSummer::Add(std::span<const Count> counts) {
  CopyRange(counts, Extend(counts.size()).begin());
}

std::span<Count> CountSummer::Extend(std::size_t count) {
  added_ += count;
  return cells_.Room(added_, added_ - count).last(count);
}

std::span<const Count> CountSummer::Sum() {
  const std::size_t size = std::exchange(added_, 0);
  SortByRow(size);
  const std::span<Count> cells = cells_.Room(size);
  return {cells.data(), SumRows<Count>(cells, cells.data())};
}

Count* CountSummer::Sum(std::span<const WordPair> pairs, Count* out) { return SumRows(pairs, out); }

void CountSummer::SortByRow(std::size_t size) {
  const std::span<Count> cells = cells_.Room(size);
  const auto row_of = [](const Count& count) { return count.row; };
  if (std::ranges::is_sorted(cells, {}, row_of)) return;
  // A counting sort would cost a nearly empty block as much as a full one.
  if (size < row_starts_.size() / 64) {
    std::ranges::sort(cells, {}, row_of);
    return;
  }
  std::ranges::fill(row_starts_, 0);
  for (const Count& count : cells) ++row_starts_[count.row + 1];
  std::partial_sum(row_starts_.begin(), row_starts_.end(), row_starts_.begin());
  const std::span<Count> sorted = spare_.Room(size);
  for (const Count& count : cells) sorted[row_starts_[count.row]++] = count;
  std::swap(cells_, spare_);
}

template <class Entry>
Count* CountSummer::SumRows(std::span<const Entry> entries, Count* out) {
  bool overflowed = false;
  for (auto next = entries.begin(); next != entries.end();) {
    const std::uint16_t row = next->row;
    const auto in_row = [&](auto entry) { return entry != entries.end() && entry->row == row; };
    auto unordered = next + 1;
    while (in_row(unordered) && unordered->column > unordered[-1].column) ++unordered;
    if (!in_row(unordered)) {
      for (; next != unordered; ++next) *out++ = {row, next->column, next->value};
      continue;
    }
    for (; in_row(next); ++next) {
      const std::size_t column = next->column;
      const std::uint64_t value = next->value;
      used_[column / 64] |= std::uint64_t{1} << column % 64;
      used_words_[column / 4096] |= std::uint64_t{1} << column / 64 % 64;
      overflowed |= (sums_[column] += value) < value;
    }
    out = DrainRow(row, out);
  }
  if (overflowed) {
    throw Error("a pair of words occurs more than 79 billion times, which is the limit.");
  }
  return out;
}

Count* CountSummer::DrainRow(std::uint16_t row, Count* out) {
  for (std::size_t group = 0; group < used_words_.size(); ++group) {
    for (auto words = std::exchange(used_words_[group], 0); words != 0; words &= words - 1) {
      const std::size_t word = 64 * group + std::countr_zero(words);
      for (auto bits = std::exchange(used_[word], 0); bits != 0; bits &= bits - 1) {
        const std::size_t column = 64 * word + std::countr_zero(bits);
        *out++ = {row, static_cast<std::uint16_t>(column), std::exchange(sums_[column], 0)};
      }
    }
  }
  return out;
}

}  // namespace wordshard
