#include "study/content_words.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wordshard {
namespace {

constexpr std::size_t kCandidates = 600;
constexpr std::size_t kCommonest = 60;  // Pronouns come in bursts too.

// Not a number, a clitic, or a word with punctuation attached.
bool LooksLikeAWord(std::string_view word) {
  return word.size() >= 4 && std::ranges::all_of(word, [](unsigned char byte) {
           return byte >= 0x80 || byte == '_' || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
         });
}

// For each of the first words, how many of the corpus's runs hold it.
std::vector<std::uint64_t> RunsWith(const Communicator& world, const Corpus& corpus,
                                    std::size_t words) {
  // One more place takes all rarer words, which spares the loop a branch.
  std::vector<std::uint64_t> runs(words + 1);
  std::vector<std::uint64_t> last_seen(words + 1, corpus.size);
  std::vector<Token> tokens;
  world.Together([&] {
    for (std::uint64_t first = corpus.share.begin; first < corpus.share.end; first += kRunTokens) {
      tokens.resize(std::min(kRunTokens, corpus.share.end - first));
      corpus.tokens.Read(first, tokens);
      for (const Token token : tokens) {
        const std::size_t word = std::min<std::size_t>(WordOf(token), words);
        runs[word] += std::exchange(last_seen[word], first) != first ? 1 : 0;
      }
    }
  });
  world.StartAllreduce(std::span(runs), Reduction::kSum).Wait();
  return runs;
}

}  // namespace

std::vector<WordId> RankContentWords(const Communicator& world, const Corpus& corpus) {
  const std::size_t end = std::min(kCandidates, corpus.vocabulary.size());
  const std::vector<std::uint64_t> runs_with = RunsWith(world, corpus, end);
  const auto runs = static_cast<double>(DivideRoundingUp(corpus.size, kRunTokens));
  const auto merit = [&](WordId word) {
    const auto count = static_cast<double>(corpus.occurrences[word]);
    const double by_chance = -runs * std::expm1(-count / runs);
    return std::pair(LooksLikeAWord(corpus.vocabulary.word(word)),
                     by_chance / static_cast<double>(runs_with[word]));
  };
  const std::size_t begin = std::min(kCommonest, end / 4);
  std::vector<WordId> words(end - begin);
  std::iota(words.begin(), words.end(), begin);
  std::ranges::stable_sort(words, std::greater(), merit);
  return words;
}

}  // namespace wordshard
