// Runs of text that any thread may take, so that none waits for a slower core.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "wordshard/streams/stream_schedule.h"
#include "wordshard/text/corpus.h"

namespace wordshard {

struct TextRun {
  std::uint64_t round = 0;
  Interval positions;  // At most kRunTokens of them.
};

class RunPool {
 public:
  struct Taken {
    TextRun run;
    std::span<const Token> tokens;  // They last until the thread's next Take.
  };

  RunPool(const TokenStore& tokens, int threads) : tokens_(tokens), buffers_(threads) {}

  // Replaces the runs. No thread may be taking any.
  void Fill(std::vector<TextRun> runs);
  // Safe from any thread. Gives each run to one taker, in their order. It gives none from place
  // `end` on, except to threads that ask at the same moment.
  [[nodiscard]] std::optional<Taken> Take(std::uint64_t end, int thread);
  // The runs' places are below this.
  [[nodiscard]] std::uint64_t places() const { return runs_.size(); }

 private:
  struct alignas(64) Buffer {
    Token tokens[kRunTokens];
  };

  const TokenStore& tokens_;
  std::vector<Buffer> buffers_;
  std::vector<TextRun> runs_;
  alignas(64) std::atomic<std::uint64_t> next_ = 0;
};

}  // namespace wordshard
