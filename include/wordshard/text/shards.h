// Cuts a list of files into stretches that can be read at the same time.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "wordshard/text/text_rules.h"

namespace wordshard {

struct Shard {
  std::string path;
  // Only a plain UTF-8 file can be entered in the middle. Its cuts fall on white space.
  bool whole_file = true;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  int rank = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& path& whole_file& begin& end& rank;
  }
};

// In the corpus's order, and covering each byte once. Pipes go to rank 0, which has their ends.
[[nodiscard]] std::vector<Shard> PlanShards(std::span<const std::string> paths,
                                            const Decoding& decoding, int ranks, int threads);

}  // namespace wordshard
