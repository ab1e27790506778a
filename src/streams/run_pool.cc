#include "wordshard/streams/run_pool.h"

#include <algorithm>
#include <utility>

namespace wordshard {

void RunPool::Fill(std::vector<TextRun> runs) {
  runs_ = std::move(runs);
  next_ = 0;
}

std::optional<RunPool::Taken> RunPool::Take(std::uint64_t end, int thread) {
  if (next_ >= std::min(end, places())) return std::nullopt;
  const std::uint64_t place = next_++;
  if (place >= places()) return std::nullopt;
  const TextRun run = runs_[place];
  const std::span<Token> tokens(buffers_[thread].tokens, run.positions.size());
  tokens_.Read(run.positions.begin, tokens);
  return Taken{run, tokens};
}

}  // namespace wordshard
