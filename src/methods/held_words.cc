#include "wordshard/methods/held_words.h"

#include <algorithm>
#include <utility>

namespace wordshard {
namespace {

constexpr std::size_t kMostWords = 65'536;  // Each takes two rows of memory.
// These two are for a job of up to two holders. More share them.
constexpr double kMostUses = 16;
constexpr double kFewestRenewalsInAnEpoch = 16;
// All held words make the same late correction to a row that they share. The rates of the steps
// that they hold may sum to this. Ids, which share most, still train at 20.
constexpr float kMostLateRate = 8;

struct Choice {
  std::vector<int> uses;          // By word.
  std::vector<float> late_rates;  // By row.
};

Choice Choose(const InputLists& lists, const HeldWords::Terms& terms) {
  const double sharers = std::max(1.0, terms.holders / 2.0);
  Choice choice{.late_rates = std::vector<float>(terms.rows)};
  for (WordId word = 0; word < std::min(terms.kept_counts.size(), kMostWords); ++word) {
    const auto uses = static_cast<int>(
        std::min(kMostUses, terms.kept_counts[word] / kFewestRenewalsInAnEpoch) / sharers);
    if (uses < 2) break;
    const auto late_rate = static_cast<float>(terms.rate * uses * terms.holders);
    for (const auto [row, pace] : lists[word].subspan(1)) {
      choice.late_rates[row] += pace * late_rate;
      if (!terms.may_damp && choice.late_rates[row] > kMostLateRate) return choice;
    }
    choice.uses.push_back(uses);
  }
  return choice;
}

}  // namespace

HeldWords::HeldWords(InputLists& lists, const Terms& terms) : lists_(lists) {
  Choice choice = Choose(lists, terms);
  uses_ = std::move(choice.uses);
  for (WordId word = 0; terms.may_damp && word < uses_.size(); ++word) {
    for (auto& [row, pace] : lists[word].subspan(1)) {
      pace *= kMostLateRate / std::max(choice.late_rates[row], kMostLateRate);
    }
  }
}

std::uint64_t HeldWords::Bytes(const InputLists& lists, const Terms& terms, std::size_t dim) {
  return Choose(lists, terms).uses.size() * (Matrix::Bytes(2, dim) + sizeof(HeldMeans::Word));
}

HeldMeans& HeldWords::MeansOf(MatrixView inputs) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, fresh] = means_.try_emplace(inputs.data(), uses_.size(), inputs.columns());
  for (WordId word = 0; fresh && word < uses_.size(); ++word) {
    entry->second.Hold(word, lists_[word], uses_[word]);
  }
  return entry->second;
}

}  // namespace wordshard
