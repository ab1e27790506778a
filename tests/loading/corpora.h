// Corpora made from lines in memory, and what they hold.
#pragma once

#include <string>
#include <vector>

#include "wordshard/loading/corpus_loader.h"

namespace wordshard {

using Lines = std::vector<std::vector<std::string>>;

// Fills each batch, so that lines run on into the next.
inline TextSource ReadyTokens(const Lines& lines) {
  return [&lines, line = std::size_t{0}, next = std::size_t{0}](TextBatch& batch) mutable {
    while (line < lines.size() && !batch.full()) {
      if (next < lines[line].size()) {
        batch.AddToken(lines[line][next++]);
      } else {
        batch.EndLine();
        ++line;
        next = 0;
      }
    }
    return line < lines.size();
  };
}

// Collective. The tokens of all ranks.
inline Lines LinesOf(const Job& job, const Corpus& corpus) {
  std::vector<Token> ours(corpus.share.size());
  corpus.tokens.Read(corpus.share.begin, ours);
  std::vector<std::uint64_t> all(corpus.size);
  std::ranges::copy(ours, all.data() + corpus.share.begin);
  job.world().StartAllreduce(std::span(all), Reduction::kSum).Wait();
  Lines lines;
  for (const std::uint64_t number : all) {
    const auto token = static_cast<Token>(number);
    if (StartsLine(token)) lines.emplace_back();
    lines.at(lines.size() - 1).emplace_back(corpus.vocabulary.word(WordOf(token)));
  }
  return lines;
}

}  // namespace wordshard
