// Comparisons as tables and as JSON.
#include <algorithm>
#include <cmath>

#include "wordshard/base/json.h"
#include "wordshard/base/strings.h"
#include "wordshard/compare/change.h"
#include "wordshard/compare/stability.h"

namespace wordshard {
namespace {

Json JsonOf(const StabilityBand& band) {
  return {{"first", band.first},
          {"last", band.last},
          {"stability", band.stability},
          {"noise", band.noise}};
}

Json JsonOf(const RecurringNeighbor& neighbor) {
  return {{"word", neighbor.word}, {"runs", neighbor.runs}};
}

Json JsonOf(const WordStability& word);

Json JsonOf(const WordChange& word) {
  return {{"word", word.word},
          {"change", word.change},
          {"noise", word.noise},
          {"changed", word.changed},
          {"expected", word.expected},
          {"score", word.score},
          {"q_value", word.q_value},
          {"count", std::llround(word.count)},
          {"against_count", std::llround(word.against_count)},
          {"neighbors", word.neighbors},
          {"against_neighbors", word.against_neighbors}};
}

template <class Item>
Json ListOf(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(JsonOf(item));
  return list;
}

// Its change is that of a group against itself.
Json JsonOf(const WordStability& word) {
  return {{"word", word.word},
          {"stability", word.stability},
          {"change", 0.0},
          {"noise", word.noise},
          {"changed", false},
          {"count", std::llround(word.count)},
          {"neighbors", ListOf(word.neighbors)}};
}

std::string SharedLine(std::size_t shared, std::size_t left_out) {
  return fmt::format("{} words are in every run{}.\n", shared,
                     left_out > 0 ? fmt::format(", and {} others are left out", left_out) : "");
}

template <class Word>
std::size_t ColumnWidth(const std::vector<Word>& words) {
  constexpr std::size_t kWidest = 24;
  std::size_t width = std::string_view("word").size();
  for (const Word& word : words) width = std::max(width, std::min(word.word.size(), kWidest));
  return width;
}

std::string CountText(double count) { return count > 0 ? fmt::format("{:.0f}", count) : "-"; }

}  // namespace

std::string Stability::Text() const {
  std::string text = fmt::format("{} runs. {}", runs, SharedLine(shared_words, left_out));
  text += fmt::format(
      "Stability is the share of a word's {} neighbours that two runs have in common.\n",
      neighbors);
  if (!bands.empty()) text += fmt::format("\n{:<22} stability  noise\n", "words, by frequency");
  for (const StabilityBand& band : bands) {
    text += fmt::format("{:<22} {:>9.2f} {:>6.2f}\n",
                        fmt::format("{} to {}", band.first, band.last), band.stability, band.noise);
  }
  const std::size_t width = ColumnWidth(words);
  text += fmt::format("\n{:<{}} {:>8} stability  noise  neighbours (in how many runs)\n", "word",
                      width, "count");
  for (const WordStability& word : words) {
    text += fmt::format("{:<{}} {:>8} {:>9.2f} {:>6.2f} ", word.word, width, CountText(word.count),
                        word.stability, word.noise);
    for (const auto& [neighbor, times] : word.neighbors)
      text += fmt::format(" {} ({})", neighbor, times);
    text += '\n';
  }
  return text;
}

std::string Stability::Json() const {
  return JsonText({{"runs", runs},
                   {"neighbors", neighbors},
                   {"shared_words", shared_words},
                   {"left_out", left_out},
                   {"bands", ListOf(bands)},
                   {"words", ListOf(words)}});
}

std::string Change::Text() const {
  std::string text =
      fmt::format("{} runs against {}. {}", runs, against_runs, SharedLine(shared_words, left_out));
  text += fmt::format("Changed (*), at a false discovery rate of {:g}%: {}.\n", 100 * fdr,
                      changed_words);
  const std::size_t width = ColumnWidth(words);
  const std::string figures =
      fmt::format("  {:<{}} change  noise  score  group      count", "word", width);
  text += fmt::format("\n{}  neighbours\n", figures);
  for (const WordChange& word : words) {
    text += fmt::format("{} {:<{}} {:>6.2f} {:>6.2f} {:>6.1f}  first   {:>8}  {}\n",
                        word.changed ? '*' : ' ', word.word, width, word.change, word.noise,
                        word.score, CountText(word.count), Join(word.neighbors, " "));
    text += fmt::format("{:>{}}  {}\n", fmt::format("against {:>8}", CountText(word.against_count)),
                        figures.size(), Join(word.against_neighbors, " "));
  }
  return text;
}

std::string Change::Json() const {
  return JsonText({{"runs", runs},
                   {"against_runs", against_runs},
                   {"shared_words", shared_words},
                   {"left_out", left_out},
                   {"fdr", fdr},
                   {"changed_words", changed_words},
                   {"median_change", median_change},
                   {"median_noise", median_noise},
                   {"words", ListOf(words)}});
}

}  // namespace wordshard
