// What a run will need, worked out before it starts.
#pragma once

#include <cstdint>
#include <string>

#include "wordshard/job/cost_model.h"
#include "wordshard/job/job.h"

namespace wordshard {

// Sizes are for the rank that holds this, unless they say otherwise.
struct Footprint {
  std::string layout;  // How the work is divided, in words.
  std::uint64_t words = 0;
  std::uint64_t model_bytes = 0;
  std::uint64_t data_bytes = 0;      // What --memory caps.
  std::uint64_t counting_bytes = 0;  // The same, before the model is made.
  std::uint64_t scratch_bytes = 0;
  std::uint64_t epoch_traffic_bytes = 0;  // Sent by all ranks together.
  int busy_threads = 0;                   // Of the rank, that training has work for. 0 if unknown.
  Workload workload;
  std::string size_options = "--dim";  // Those that make the model smaller.
};

// Collective. Throws, saying what to change, if some node lacks the memory.
void CheckFits(const Job& job, const Footprint& footprint);

// Collective. The text of a dry run.
[[nodiscard]] std::string DescribePlan(const Job& job, const Footprint& footprint);

}  // namespace wordshard
