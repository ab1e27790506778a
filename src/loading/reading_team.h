// Tokenises a corpus on all threads of all ranks, however few can read its bytes.
#pragma once

#include <memory>
#include <vector>

#include "loading/batch_queue.h"
#include "loading/caller.h"
#include "wordshard/job/job.h"
#include "wordshard/text/shards.h"
#include "wordshard/text/token_scanner.h"

namespace wordshard {

struct Part {
  PartId id;
  std::size_t scanner = 0;  // Whose ids the tokens have.
  std::vector<TokenChunk> chunks;
};

// What one rank has tokenised.
struct Reading {
  std::vector<std::unique_ptr<TokenScanner>> scanners;
  std::vector<Part> parts;  // In the corpus's order.
  std::uint64_t replaced_bytes = 0;
};

// Collective. A caller's source is the plan's one shard.
[[nodiscard]] Reading ReadTogether(Job& job, const ShardPlan& plan, const TextOptions& options,
                                   Caller& caller);

}  // namespace wordshard
