// Prints the projection in docs/clusters.md, from the cost model that --dry-run advises by.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "wordshard/blocks/block_costs.h"
#include "wordshard/methods/method_table.h"
#include "wordshard/streams/stream_costs.h"

namespace wordshard {
namespace {

constexpr int kCores = 16;

struct Text {
  const char* name;
  double tokens;
  std::size_t words;
  double cells;
  int nodes;
};

// Counts fall as 1 / rank, and beyond rank 10,000 as rank^-1.6, as in English.
Corpus CorpusOf(const Text& text) {
  std::vector<double> weights(text.words);
  double total = 0;
  for (std::size_t word = 0; word < text.words; ++word) {
    const auto rank = static_cast<double>(word + 1);
    total += weights[word] = std::min(1.0, std::pow(rank / 1e4, -0.6)) / rank;
  }
  Corpus corpus;
  for (std::size_t word = 0; word < text.words; ++word) {
    corpus.occurrences.push_back(static_cast<std::uint64_t>(weights[word] / total * text.tokens));
    corpus.vocabulary.Add(std::to_string(word), corpus.occurrences.back());
    corpus.size += corpus.occurrences.back();
  }
  return corpus;
}

Workload DefaultRun(std::string_view name, const Text& text, const Corpus& corpus) {
  Recipe recipe;
  recipe.method_index = std::ranges::find(Methods(), name, &Method::name) - Methods().begin();
  recipe.FillDefaults(corpus.size);
  const CommonOptions& common = recipe.options.common;
  if (!recipe.method().trains_on_counts()) {
    const auto method = recipe.method().make_stream(recipe.options, corpus, {}, 1);
    return StreamCosts(*method, corpus.size, common.dim, common.epochs).WholeJob(text.words);
  }
  const auto method = recipe.method().make_block(recipe.options, corpus.vocabulary, {});
  Workload workload = WorkloadOf(*method, static_cast<std::uint64_t>(text.cells), corpus.size);
  workload.epochs = common.epochs;
  return workload;
}

void PrintRow(const std::string& label, const Workload& workload, const Cluster& cluster) {
  const JobSeconds seconds = Predict(workload, cluster);
  const JobSeconds alone = Predict(workload, {1, kCores});
  fmt::print(
      "| {} | {} | {:.0f} | {:.0f} | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.0f}% | {:.0f}% |\n",
      label, cluster.nodes, cluster.link_gbits, alone.total(), seconds.reading, seconds.starting,
      seconds.training, seconds.writing, 100 * Efficiency(workload, cluster),
      100 * alone.training / seconds.training / cluster.nodes);
}

void PrintRows(const Text& text) {
  const Corpus corpus = CorpusOf(text);
  for (const char* method : {"skipgram", "glove"}) {
    const std::string label = fmt::format("{}, {}", text.name, method);
    Workload workload = DefaultRun(method, text, corpus);
    PrintRow(label, workload, {text.nodes, kCores, 100});
    PrintRow(label, workload, {text.nodes, kCores, 10});
    workload.tokens_in_one_stream = text.tokens;
    PrintRow(label + ", one .gz", workload, {text.nodes, kCores, 100});
  }
}

}  // namespace
}  // namespace wordshard

int main() {
  wordshard::PrintRows({"8.7 GB", 1.47e9, 400'000, 1.1e9, 8});
  wordshard::PrintRows({"100 billion tokens", 1e11, 2'000'000, 3e10, 64});
}
