#include "wordshard/comm/communicator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "support/files.h"
#include "wordshard/comm/objects.h"

namespace wordshard {
namespace {

TEST(Communicator, ReducesPast32Bits) {
  const auto world = Communicator::World();
  EXPECT_EQ(world.Allreduce(std::uint64_t{3} << 31, Reduction::kSum), (3ULL << 31) * world.size());
  EXPECT_EQ(world.Allreduce(world.rank(), Reduction::kMax), world.last());
  EXPECT_EQ(world.Allreduce(0.5 + world.rank(), Reduction::kMin), 0.5);
}

TEST(Communicator, ExchangesMessagesOfAnyLength) {
  const auto world = Communicator::World();
  const auto message = [](int from, int to) {
    return std::string(40000 * from + to, static_cast<char>('a' + from));
  };
  std::vector<std::string> outgoing(world.size());
  for (int to = 0; to < world.size(); ++to) outgoing[to] = message(world.rank(), to);
  const std::vector<std::string> incoming = world.Exchange(outgoing);
  for (int from = 0; from < world.size(); ++from)
    EXPECT_EQ(incoming[from], message(from, world.rank()));
}

TEST(Communicator, BroadcastsObjects) {
  const auto world = Communicator::World();
  const std::vector<std::string> plan = {"a b", "", "é"};
  std::vector<std::string> received = world.is_last() ? plan : std::vector<std::string>{"old"};
  BroadcastObject(world, received, world.last());
  EXPECT_EQ(received, plan);
}

TEST(Communicator, GivesEveryRankTheFailureOfOne) {
  const auto world = Communicator::World();
  const auto fail_on_last = [&] {
    if (world.is_last()) throw Error("only {{here}}");
  };
  EXPECT_EQ(ErrorFrom([&] { world.Together(fail_on_last); }), "only {here}");
  EXPECT_THROW(world.Together(fail_on_last), AgreedError);
  EXPECT_EQ(ErrorFrom([&] { world.Together([&] { throw Error("{}", world.rank()); }); }), "0");
}

TEST(Communicator, MovesMoreThan2GiBAtOnce) {
  const auto world = Communicator::World();
  if (std::getenv("WORDSHARD_LARGE_TESTS") == nullptr || world.size() != 2) {
    GTEST_SKIP() << "needs WORDSHARD_LARGE_TESTS=1, 2 ranks and 5 GB";
  }
  std::vector<std::uint64_t> values((1U << 28) + 1000);
  const auto value_at = [](std::size_t i) { return 3 * i + 1; };
  for (std::size_t i = 0; world.is_coordinator() && i < values.size(); ++i) values[i] = value_at(i);
  const auto bytes = std::as_writable_bytes(std::span(values));
  (world.is_coordinator() ? world.Send(bytes, 1) : world.Receive(bytes, 0)).Wait();
  world.StartAllreduce(std::span(values), Reduction::kSum).Wait();
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < values.size(); ++i) wrong += values[i] == 2 * value_at(i) ? 0 : 1;
  EXPECT_EQ(wrong, 0U);
}

}  // namespace
}  // namespace wordshard
