#include "loading/batch_relay.h"

#include <thread>

#include "wordshard/comm/objects.h"

namespace wordshard {
namespace {

constexpr int kRelayTag = 101;
constexpr std::byte kQuestion{};
constexpr std::uint64_t kNoMore = 0;

template <class Plain>
auto BytesOf(Plain& value) {
  if constexpr (std::is_const_v<Plain>) {
    return std::as_bytes(std::span(&value, 1));
  } else {
    return std::as_writable_bytes(std::span(&value, 1));
  }
}

}  // namespace

BatchRelay::BatchRelay(const Communicator& world, std::span<const int> helps) : world_(world) {
  if (helps[world.rank()] != world.rank()) helped_ = helps[world.rank()];
  for (int rank = 0; rank < world.size(); ++rank) {
    if (rank == world.rank() || helps[rank] != world.rank()) continue;
    helpers_.emplace_back().rank = rank;
    Listen(helpers_.back());
  }
}

void BatchRelay::Listen(Helper& helper) {
  helper.asked = world_.Receive(BytesOf(helper.question), helper.rank, kRelayTag);
}

void BatchRelay::Deal(BatchQueue& queue) {
  for (std::size_t tried = 0; tried < helpers_.size(); ++tried) {
    Helper& helper = helpers_[next_helper_];
    if (helper.answered.Poll() && helper.asked.Poll()) {
      const std::optional<Batch> batch = queue.Pop({});
      if (!batch) return;
      helper.answer = Serialize(*batch);
      helper.length = helper.answer.size();
      helper.answered = world_.Send(BytesOf(helper.length), helper.rank, kRelayTag);
      helper.answered.Add(
          world_.Send(std::as_bytes(std::span(helper.answer)), helper.rank, kRelayTag));
      Listen(helper);
    }
    next_helper_ = (next_helper_ + 1) % helpers_.size();
  }
}

void BatchRelay::Dismiss() {
  for (const Helper& helper : helpers_) {
    dismissals_.Add(world_.Send(BytesOf(kNoMore), helper.rank, kRelayTag));
  }
}

std::optional<Batch> BatchRelay::Fetch(const std::function<void()>& idle) {
  if (!helped_) return std::nullopt;
  const auto ask = [&] {
    asking_ = world_.Receive(BytesOf(length_), *helped_, kRelayTag);
    asking_->Add(world_.Send(BytesOf(kQuestion), *helped_, kRelayTag));
  };
  if (!asking_) ask();
  while (!asking_->Poll()) {
    idle();
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  if (length_ == kNoMore) {
    helped_.reset();
    return std::nullopt;
  }
  std::string answer(length_, '\0');
  world_.Receive(std::as_writable_bytes(std::span(answer)), *helped_, kRelayTag).Wait();
  ask();  // Now, so that the next is there when this one is done.
  return Deserialize<Batch>(std::move(answer));
}

void BatchRelay::Drain() {
  while (Fetch([] {})) continue;
  dismissals_.Wait();
  for (Helper& helper : helpers_) {
    helper.answered.Wait();
    helper.asked.Wait();
  }
}

}  // namespace wordshard
