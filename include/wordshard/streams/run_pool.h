// Runs of text that any thread of several ranks may take, so that none waits for a slower core.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "wordshard/comm/shared_memory.h"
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
    std::span<const Token> tokens;  // They last until the next Fill.
  };

  // Collective over `ranks`, which must be on one node and give the same number.
  RunPool(Communicator ranks, std::size_t most_runs_of_a_rank);

  // Collective. Replaces the pool's runs with those that the ranks give.
  void Fill(std::span<const TextRun> runs, const TokenStore& tokens, int threads);
  // Safe from any thread. Gives each run to one taker, and each rank's runs in their order.
  // It gives none from place `end` on, except to threads that ask at the same moment.
  [[nodiscard]] std::optional<Taken> Take(std::uint64_t end);
  // The runs' places are below this.
  [[nodiscard]] std::uint64_t places() const { return filled_slots_; }

  [[nodiscard]] static std::uint64_t Bytes(std::size_t runs);

 private:
  struct Slot;

  Communicator ranks_;
  SharedMemory slot_memory_;
  SharedMemory counter_memory_;
  Slot* slots_;  // The ranks take turns.
  std::uint64_t* next_slot_;
  std::uint64_t filled_slots_ = 0;
};

}  // namespace wordshard
