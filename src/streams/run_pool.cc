#include "wordshard/streams/run_pool.h"

#include <algorithm>
#include <atomic>

namespace wordshard {

struct alignas(64) RunPool::Slot {
  TextRun run;
  Token tokens[kRunTokens];
};

static_assert(std::atomic_ref<std::uint64_t>::is_always_lock_free, "Processes share no lock.");

std::uint64_t RunPool::Bytes(std::size_t runs) { return runs * sizeof(Slot); }

RunPool::RunPool(Communicator ranks, std::size_t most_runs_of_a_rank)
    : ranks_(std::move(ranks)),
      slot_memory_(ranks_, ranks_.size() * most_runs_of_a_rank, sizeof(Slot) / sizeof(float)),
      counter_memory_(ranks_, 1, kFloatsPerLine),
      slots_(reinterpret_cast<Slot*>(slot_memory_.view().data())),
      next_slot_(reinterpret_cast<std::uint64_t*>(counter_memory_.view().data())) {}

void RunPool::Fill(std::span<const TextRun> runs, const TokenStore& tokens, int threads) {
  // This also waits until no rank is using the old runs.
  const auto turns = ranks_.Allreduce<std::uint64_t>(runs.size(), Reduction::kMax);
  ParallelFor(threads, turns, [&](std::size_t turn, int /*thread*/) {
    Slot& slot = slots_[turn * ranks_.size() + ranks_.rank()];
    slot.run = turn < runs.size() ? runs[turn] : TextRun();
    tokens.Read(slot.run.positions.begin, {slot.tokens, slot.run.positions.size()});
  });
  filled_slots_ = turns * ranks_.size();
  if (ranks_.is_coordinator()) std::atomic_ref(*next_slot_).store(0);
  ranks_.Barrier();
}

std::optional<RunPool::Taken> RunPool::Take(std::uint64_t end) {
  const std::atomic_ref next(*next_slot_);
  while (next < std::min(end, filled_slots_)) {
    const std::uint64_t i = next++;
    if (i >= filled_slots_) break;
    const Slot& slot = slots_[i];
    const std::size_t size = slot.run.positions.size();
    if (size > 0) return Taken{slot.run, {slot.tokens, size}};
  }
  return std::nullopt;
}

}  // namespace wordshard
