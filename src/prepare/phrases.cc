#include "wordshard/prepare/phrases.h"

#include <filesystem>
#include <unordered_map>

#include "wordshard/text/input_files.h"
#include "wordshard/text/vocabulary.h"

namespace wordshard {
namespace {

// Calls take(token, ends_line).
template <class Take>
void ForEachToken(const std::string& path, const Take& take) {
  const ByteSource source(path, {0, std::filesystem::file_size(path)});
  std::string buffer(1 << 16, '\0');
  std::string token;
  while (const std::size_t size = source.member().Read(buffer)) {
    for (const char c : std::string_view(buffer.data(), size)) {
      if (c != ' ' && c != '\n') {
        token += c;
        continue;
      }
      take(token, c == '\n');
      token.clear();
    }
  }
}

std::uint64_t PairOf(WordId first, WordId second) { return std::uint64_t{first} << 32 | second; }

}  // namespace

double PhraseScore(std::uint64_t pair, std::uint64_t first, std::uint64_t second,
                   std::uint64_t tokens, std::uint64_t min_count) {
  if (pair < min_count) return 0;  // A word is at least as frequent as its pairs.
  return static_cast<double>(pair - min_count) * static_cast<double>(tokens) /
         (static_cast<double>(first) * static_cast<double>(second));
}

std::uint64_t JoinPhrases(const std::string& path, std::uint64_t min_count, double threshold,
                          OutputFile& output) {
  Vocabulary words;
  std::uint64_t tokens = 0;
  ForEachToken(path, [&](std::string_view token, bool /*ends_line*/) {
    words.Add(token, 1);
    ++tokens;
  });
  const auto passes = [&](WordId first, WordId second, std::uint64_t count) {
    return PhraseScore(count, words.counts()[first], words.counts()[second], tokens, min_count) >
           threshold;
  };

  // A pair is counted only if it could pass, were it as frequent as its rarer word.
  constexpr WordId kNoWord = ~WordId{0};
  std::unordered_map<std::uint64_t, std::uint64_t> pairs;
  WordId previous = kNoWord;
  ForEachToken(path, [&](std::string_view token, bool ends_line) {
    const WordId word = words.Find(token).value();
    if (previous != kNoWord &&
        passes(previous, word, std::min(words.counts()[previous], words.counts()[word]))) {
      ++pairs[PairOf(previous, word)];
    }
    previous = ends_line ? kNoWord : word;
  });
  std::erase_if(pairs, [&](const auto& pair) {
    return !passes(static_cast<WordId>(pair.first >> 32), static_cast<WordId>(pair.first),
                   pair.second);
  });

  std::uint64_t joined = 0;
  bool starts_line = true;
  ForEachToken(path, [&](std::string_view token, bool ends_line) {
    const WordId word = words.Find(token).value();
    const bool joins = pairs.contains(PairOf(previous, word));
    if (!starts_line) output.Write(joins ? "_" : " ");
    output.Write(token);
    if (ends_line) output.Write("\n");
    joined += joins ? 1 : 0;
    starts_line = ends_line;
    previous = joins || ends_line ? kNoWord : word;
  });
  return joined;
}

}  // namespace wordshard
