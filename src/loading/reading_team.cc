#include "loading/reading_team.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <utility>

#include "loading/batch_relay.h"
#include "wordshard/text/paragraphs.h"

namespace wordshard {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kBatchBytes = 1 << 18;
constexpr std::size_t kBlockBytes = 1 << 16;

// One thread's scanner, and the parts that it has made.
struct Desk {
  std::size_t index = 0;
  std::unique_ptr<TokenScanner> scanner;
  std::vector<Part> parts;

  void Scan(bool ready_tokens, std::string_view bytes) const {
    ready_tokens ? scanner->ScanReady(bytes) : scanner->Scan(bytes);
  }
  void EndPart(PartId id) { parts.push_back({id, index, scanner->Finish()}); }
  void Tokenize(const Batch& batch) {
    Scan(batch.ready_tokens, batch.bytes);
    EndPart(batch.part);
  }
};

// Tokenises one shard's text as it comes, but cuts off batches for as long as others are hungry.
class ShardCutter {
 public:
  ShardCutter(std::size_t shard, Desk& desk, BatchQueue& queue)
      : desk_(desk), queue_(queue), part_{shard} {}

  // Ready tokens must be whole.
  void Take(bool ready_tokens, std::string_view block) {
    const auto space = std::find_if(block.rbegin(), block.rend(), IsAsciiSpace);
    const std::size_t cut = ready_tokens ? block.size() : block.rend() - space;
    // Text that offers no cut could grow without bound.
    if (batch_ && (cut == 0 || batch_->ready_tokens != ready_tokens)) KeepBatch();
    if (batch_ && batch_->bytes.size() + cut < kBatchBytes) {
      batch_->bytes += block;
      return;
    }
    if (batch_) {
      batch_->bytes += block.substr(0, cut);
      queue_.Push(*std::exchange(batch_, std::nullopt));
      ++part_.number;
      scanned_ = 0;
      if (!queue_.hungry()) return Scan(ready_tokens, block.substr(cut));
    } else if (cut > 0 && scanned_ >= kBlockBytes && queue_.hungry()) {
      Scan(ready_tokens, block.substr(0, cut));
      desk_.EndPart(part_);
      ++part_.number;
    } else {
      return Scan(ready_tokens, block);
    }
    batch_ = {part_, ready_tokens};
    batch_->bytes.reserve(kBatchBytes + kBlockBytes);
    batch_->bytes = block.substr(cut);
    scanned_ = 0;
  }

  void Finish() {
    if (batch_) KeepBatch();
    desk_.EndPart(part_);
  }

 private:
  void Scan(bool ready_tokens, std::string_view bytes) {
    desk_.Scan(ready_tokens, bytes);
    scanned_ += bytes.size();
  }
  void KeepBatch() {
    Scan(batch_->ready_tokens, batch_->bytes);
    batch_.reset();
  }

  Desk& desk_;
  BatchQueue& queue_;
  PartId part_;                 // Which is either being scanned,
  std::optional<Batch> batch_;  // or gathered here.
  std::size_t scanned_ = 0;     // Of this part. A least size keeps the parts few.
};

// Each thread reads shards while any are left, and then takes batches from those that still read.
// Thread 0 also attends to the caller and to other ranks.
class ReadingTeam {
 public:
  ReadingTeam(Job& job, const ShardPlan& plan, const TextOptions& options, Caller& caller,
              BatchRelay& relay)
      : job_(job),
        plan_(plan),
        options_(options),
        caller_(caller),
        relay_(relay),
        queue_(relay.helpers()),
        desks_(job.threads()) {
    for (std::size_t i = 0; i < plan.shards.size() && !caller.has_source(); ++i) {
      if (plan.shards[i].rank == job.world().rank()) shards_.push_back(i);
    }
  }

  void Run() {
    // Nobody leaves before thread 0 has had its turn, so each thread gets one.
    ParallelFor(job_.threads(), desks_.size(), [&](std::size_t turn, int thread) {
      const bool leads = thread == 0 && !std::exchange(led_, true);
      desks_[turn].index = turn;
      if (!leads) queue_.AddGiver();
      Give(desks_[turn], leads);
      queue_.BecomeTaker();
      Take(desks_[turn], leads);
    });
  }

  Reading Result() {
    if (failure_) std::rethrow_exception(failure_);
    Reading reading{.replaced_bytes = replaced_bytes_};
    for (Desk& desk : desks_) {
      reading.scanners.push_back(std::move(desk.scanner));
      std::ranges::move(desk.parts, std::back_inserter(reading.parts));
    }
    std::ranges::sort(reading.parts, {}, &Part::id);
    return reading;
  }

 private:
  // A failure stops this rank's shards from some number on. They are numbered from 1.
  static constexpr std::size_t kEverything = 0;
  static constexpr std::size_t kNothing = std::numeric_limits<std::size_t>::max();
  struct Stopped {};

  // Earlier shards are read on after a failure, so that the first fault is the one reported.
  void Attempt(std::size_t stops_from, const std::function<void()>& work) {
    try {
      if (stops_from < stopped_from_) work();
    } catch (const Stopped&) {
      return;
    } catch (...) {
      const std::lock_guard lock(failure_mutex_);
      if (stops_from >= stopped_from_) return;
      stopped_from_ = stops_from;
      failure_ = std::current_exception();
    }
  }

  void Attend() {
    Attempt(kEverything, [&] {
      caller_.CheckCancelled();
      relay_.Deal(queue_);
    });
  }

  void Give(Desk& desk, bool leads) {
    Attempt(kEverything, [&] {
      desk.scanner = std::make_unique<TokenScanner>(options_.rules, job_.store());
      Decoder decoder(options_.decoding, kCorpusDecodingRemedy);
      for (std::size_t next = next_shard_++; next < shards_.size(); next = next_shard_++) {
        Attempt(next + 1, [&] { ReadFile(next, decoder, desk, leads); });
      }
      replaced_bytes_ += decoder.replaced();
      if (leads && caller_.has_source() && job_.world().is_coordinator()) ReadSource(desk);
      if (leads) HelpAnotherRank(desk);
    });
  }

  void ReadFile(std::size_t ours, Decoder& decoder, Desk& desk, bool leads) {
    ShardCutter cutter(shards_[ours], desk, queue_);
    ReadShard(plan_.shards[shards_[ours]], decoder, options_.rules.paragraphs,
              [&](std::string_view text) {
                if (leads) Attend();
                if (ours + 1 >= stopped_from_) throw Stopped();
                cutter.Take(false, text);
              });
    cutter.Finish();
  }

  void ReadSource(Desk& desk) {
    ShardCutter cutter(0, desk, queue_);
    ParagraphJoiner joiner;
    const auto attend = [&] {
      Attend();
      if (stopped_from_ != kNothing) throw Stopped();
    };
    cutter.Take(false, "\n");
    TextBatch batch;
    for (bool more = true; more;) {
      attend();
      more = caller_.Pull(batch);
      for (const auto& [ready_tokens, bytes] : batch.Take()) {
        for (std::size_t begin = 0, end = 0; begin < bytes.size(); begin = end) {
          if (begin > 0) attend();
          end = std::min(begin + kBlockBytes, bytes.size());
          if (ready_tokens) end = bytes.find('\0', end - 1) + 1;
          const std::string_view block = std::string_view(bytes).substr(begin, end - begin);
          const bool joins = options_.rules.paragraphs && !ready_tokens;
          cutter.Take(ready_tokens, joins ? joiner.Join(block) : block);
        }
      }
    }
    cutter.Finish();
  }

  void HelpAnotherRank(Desk& desk) {
    const std::function<void()> check = [&] {
      caller_.CheckCancelled();
      if (stopped_from_ != kNothing) throw Stopped();
    };
    while (std::optional<Batch> batch = relay_.Fetch(check)) {
      check();
      if (queue_.hungry()) {
        queue_.Push(std::move(*batch));
      } else {
        desk.Tokenize(*batch);
      }
    }
  }

  void Take(Desk& desk, bool leads) {
    const std::chrono::microseconds patience = !leads ? 1h : relay_.helpers() > 0 ? 200us : 20ms;
    while (!queue_.ended()) {
      if (leads) Attend();
      const std::optional<Batch> batch = queue_.Pop(patience);
      if (batch && stopped_from_ == kNothing) Attempt(kEverything, [&] { desk.Tokenize(*batch); });
    }
    if (desk.scanner) desk.scanner->DropCache();
  }

  Job& job_;
  const ShardPlan& plan_;
  const TextOptions& options_;
  Caller& caller_;
  BatchRelay& relay_;
  BatchQueue queue_;
  std::vector<Desk> desks_;
  std::vector<std::size_t> shards_;  // This rank's, by their place in the plan.
  std::atomic<std::size_t> next_shard_ = 0;
  std::atomic<std::uint64_t> replaced_bytes_ = 0;
  bool led_ = false;

  std::mutex failure_mutex_;
  std::atomic<std::size_t> stopped_from_ = kNothing;
  std::exception_ptr failure_;
};

}  // namespace

Reading ReadTogether(Job& job, const ShardPlan& plan, const TextOptions& options, Caller& caller) {
  BatchRelay relay(job.world(), plan.helps);
  ReadingTeam team(job, plan, options, caller, relay);
  team.Run();
  relay.Dismiss();
  Reading reading;
  try {
    job.world().Together([&] { reading = team.Result(); });
  } catch (const AgreedError&) {
    relay.Drain();
    throw;
  }
  relay.Drain();
  return reading;
}

}  // namespace wordshard
