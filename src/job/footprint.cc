#include "wordshard/job/footprint.h"

#include <algorithm>

#include "wordshard/base/machine.h"
#include "wordshard/base/parallel.h"
#include "wordshard/base/usage_meter.h"
#include "wordshard/kernels/instruction_set.h"

namespace wordshard {
namespace {

// Measured: the program with its libraries, and the tables that have an entry for each word.
constexpr std::uint64_t kProgramBytes = std::uint64_t{24} << 20;
constexpr std::uint64_t kBytesPerWord = 150;

std::uint64_t RankBytes(const Job& job, const Footprint& footprint) {
  return kProgramBytes + job.bytes_set_aside() + kBytesPerWord * footprint.words +
         std::max(footprint.model_bytes + footprint.data_bytes, footprint.counting_bytes);
}

// Collective.
std::uint64_t NodeBytes(const Job& job, const Footprint& footprint, std::uint64_t rank_bytes) {
  const std::uint64_t spilled = job.scratch_in_memory() ? footprint.scratch_bytes : 0;
  return job.node().Allreduce(rank_bytes + spilled, Reduction::kSum) +
         job.lenders() * kProgramBytes;
}

std::string Advice(const Job& job, const Workload& workload) {
  const int cores = std::max(1, job.total_threads() / job.nodes());
  constexpr double kSlownessWithoutAvx512 = 3;
  const double slowness = InstructionSet().starts_with("AVX3") ? 1 : kSlownessWithoutAvx512;
  const auto seconds = [&](double link_gbits) {
    return Predict(workload, {job.nodes(), cores, link_gbits, slowness}).total();
  };
  const auto nodes = [&](double link_gbits) {
    return NodesWorthAsking(workload, {1, cores, link_gbits, slowness});
  };
  const std::string by_link =
      fmt::format(" at 100 Gbit/s, {:.1f}s at 10, {:.1f}s at 1", seconds(10), seconds(1));
  return fmt::format(
      "modelled time:      {:.1f}s{}\n"
      "nodes worth asking: {} at 100 Gbit/s, {} at 10 (with {} core(s) each, for {:.0f}% "
      "efficiency)\n",
      seconds(100), job.nodes() > 1 ? by_link : "", nodes(100), nodes(10), cores,
      100 * kWorthwhileEfficiency);
}

}  // namespace

void CheckFits(const Job& job, const Footprint& footprint) {
  const std::uint64_t needed = NodeBytes(job, footprint, RankBytes(job, footprint));
  job.world().Together([&] {
    if (needed > MemoryLimit()) {
      throw Error(
          "this run needs {} of memory on a node, which allows {}. Lower {}, --max-vocab "
          "or --memory, raise --min-count, or ask for more memory.{}",
          FormatBytes(needed), FormatBytes(MemoryLimit()), footprint.size_options,
          job.scratch_in_memory() && footprint.scratch_bytes > 0
              ? " Scratch space is held in memory here; name a folder on a disk with --scratch."
              : "");
    }
  });
}

std::string DescribePlan(const Job& job, const Footprint& footprint) {
  const Communicator& world = job.world();
  const auto most = [&](std::uint64_t bytes) { return world.Allreduce(bytes, Reduction::kMax); };
  // Reading held every distinct word, in each thread that met it, which may be more than training.
  const std::uint64_t own_bytes = std::max(RankBytes(job, footprint), PeakResidentBytes());
  const std::uint64_t rank_bytes = most(own_bytes);
  const std::uint64_t node_bytes = most(NodeBytes(job, footprint, own_bytes));
  const std::uint64_t scratch_bytes =
      most(job.node().Allreduce(footprint.scratch_bytes, Reduction::kSum));
  const int busy_threads = world.Allreduce(footprint.busy_threads, Reduction::kSum);
  const std::string threads_line =
      fmt::format("threads with work:  {} of {}\n", busy_threads, job.total_threads()) +
      (footprint.workload.epoch ? Advice(job, footprint.workload) : "");
  const std::string pooled =
      world.size() < job.launched_ranks() ? fmt::format(", pooled in {}", world.size()) : "";
  const auto mebibytes = [](std::uint64_t bytes) { return DivideRoundingUp(bytes, 1 << 20); };
  return fmt::format(
      "ranks:              {} on {} node(s), with {} thread(s) each{}\n"
      "work:               {}\n{}"
      "memory per rank:    {}M\n"
      "memory per node:    {}M\n"
      "scratch per node:   {}M\n"
      "traffic per epoch:  {}M\n\n"
      "#SBATCH --nodes={}\n#SBATCH --ntasks-per-node={}\n#SBATCH --cpus-per-task={}\n"
      "#SBATCH --mem={}M\n# and give train --memory {}M, or it takes a third of that.\n",
      job.launched_ranks(), job.nodes(), job.launched_threads(), pooled, footprint.layout,
      threads_line, mebibytes(rank_bytes), mebibytes(node_bytes), mebibytes(scratch_bytes),
      mebibytes(footprint.epoch_traffic_bytes), job.nodes(), job.node().size(), job.threads(),
      mebibytes(node_bytes + node_bytes / 4), mebibytes(job.memory()));
}

}  // namespace wordshard
