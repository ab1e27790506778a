// Cuts a list of files into stretches that can be read at the same time.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "wordshard/text/decoder.h"
#include "wordshard/text/text_rules.h"

namespace wordshard {

struct Shard {
  std::string path;
  // Only a plain UTF-8 file can be entered in the middle. Its cuts fall on white space.
  bool whole_file = true;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  int rank = 0;
  int threads = 1;  // That may unpack it.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& path& whole_file& begin& end& rank& threads;
  }
};

struct ShardPlan {
  std::vector<Shard> shards;  // In the corpus's order, and covering each byte once.
  // For each rank, the one whose text it helps to tokenise, or else itself. No helper is helped.
  std::vector<int> helps;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& shards& helps;
  }
};

// Pipes go to rank 0, which has their ends.
[[nodiscard]] ShardPlan PlanShards(std::span<const std::string> paths, const Decoding& decoding,
                                   int ranks, int threads);

// Passes on a shard's text as UTF-8, cut anywhere, with a line end before each file.
void ReadShard(const Shard& shard, Decoder& decoder, bool paragraphs,
               const std::function<void(std::string_view)>& take);

}  // namespace wordshard
