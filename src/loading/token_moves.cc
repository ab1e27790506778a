#include "loading/token_moves.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <tuple>

namespace wordshard {
namespace {

constexpr int kMoveTag = 102;
constexpr std::uint64_t kParcelTokens = 1 << 18;
constexpr std::uint64_t kTokensAtATime = 1 << 21;

struct Parcel {
  Interval positions;
  int from = 0;
  int to = 0;
  std::uint64_t holding_begin = 0;
};

// Those that leave or reach this rank. All ranks sort them alike, so nobody waits in a circle, and
// by how far they lie into a rank's wish, so all receive at once.
std::vector<Parcel> ParcelsOf(int rank, std::span<const Holding> held,
                              std::span<const Interval> wanted) {
  std::vector<Parcel> parcels;
  for (int to = 0; to < std::ssize(wanted); ++to) {
    auto holding = std::ranges::partition_point(
        held, [&](const Holding& some) { return some.positions.end <= wanted[to].begin; });
    for (; holding != held.end() && holding->positions.begin < wanted[to].end; ++holding) {
      if ((holding->rank == rank) == (to == rank)) continue;
      const Interval common = Overlap(holding->positions, wanted[to]);
      for (std::uint64_t first = common.begin; first < common.end; first += kParcelTokens) {
        const Interval positions = {first, std::min(first + kParcelTokens, common.end)};
        parcels.push_back({positions, holding->rank, to, common.begin});
      }
    }
  }
  std::ranges::sort(parcels, {}, [&](const Parcel& parcel) {
    return std::tuple(parcel.positions.begin - wanted[parcel.to].begin, parcel.to);
  });
  return parcels;
}

}  // namespace

std::vector<Interval> SharesOf(std::uint64_t tokens, int ranks) {
  std::vector<Interval> shares(ranks);
  for (int rank = 0; rank < ranks; ++rank) shares[rank] = ShareOfCorpus(tokens, rank, ranks);
  return shares;
}

void MoveTokens(Job& job, std::span<const Holding> held, std::span<const Interval> wanted,
                TokenStore& tokens) {
  const Communicator& world = job.world();
  const bool wanted_once = std::ranges::adjacent_find(wanted, [](Interval a, Interval b) {
                             return a.end > b.begin;
                           }) == wanted.end();
  const std::vector<Parcel> parcels = ParcelsOf(world.rank(), held, wanted);
  for (auto next = parcels.begin(); next != parcels.end();) {
    std::deque<std::pair<Parcel, std::vector<Token>>> under_way;
    Pending transfers;
    for (std::uint64_t taken = 0; next != parcels.end() && taken < kTokensAtATime; ++next) {
      const std::span<Token> buffer =
          under_way.emplace_back(*next, std::vector<Token>(next->positions.size())).second;
      taken += buffer.size();
      if (next->to == world.rank()) {
        transfers.Add(world.Receive(std::as_writable_bytes(buffer), next->from, kMoveTag));
        continue;
      }
      tokens.Read(next->positions.begin, buffer);
      transfers.Add(world.Send(std::as_bytes(buffer), next->to, kMoveTag));
      // Early, so that what comes in can take the memory.
      if (wanted_once) tokens.Forget({next->holding_begin, next->positions.end});
    }
    transfers.Wait();
    for (const auto& [parcel, buffer] : under_way) {
      if (parcel.to == world.rank()) tokens.Put(job.store(), parcel.positions.begin, buffer);
    }
  }
  tokens.Forget({0, wanted[world.rank()].begin});
  tokens.Forget({wanted[world.rank()].end, std::numeric_limits<std::uint64_t>::max()});
}

}  // namespace wordshard
