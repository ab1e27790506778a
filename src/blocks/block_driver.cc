#include "wordshard/blocks/block_driver.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include "wordshard/base/random.h"
#include "wordshard/blocks/block_costs.h"
#include "wordshard/blocks/block_counting.h"
#include "wordshard/blocks/block_ring.h"

namespace wordshard {
namespace {

void FetchBlocks(Job& job, const BlockTraining& training, const BlockRequest& request) {
  if (training.counts != nullptr) return ReadBlocks(job, *training.counts, request);
  CountBlocks(job, *training.corpus, request);
}

// Collective.
std::uint64_t CellsInARow(Job& job, const BlockTraining& training, const Layering& layering) {
  const BlockGrid& grid = training.method.grid;
  std::atomic<std::uint64_t> cells = 0;
  const auto add = [&](BlockName /*name*/, std::span<const Count> counts) {
    cells += counts.size();
  };
  FetchBlocks(job, training, {grid, layering, {grid.blocks() / 2, grid.blocks() / 2 + 1}, add});
  return job.world().Allreduce(cells.load(), Reduction::kSum);
}

Interval OwnedHere(const Job& job, const BlockGrid& grid) {
  return OwnedRows(grid, job.world().rank(), job.world().size());
}

void MentionIdleRanks(const Job& job, const BlockGrid& grid) {
  if (std::cmp_greater_equal(grid.blocks(), job.world().size())) return;
  job.Say(fmt::format(
      "note: only {} of the {} working ranks have words to train. Use fewer, with more threads",
      grid.blocks(), job.world().size()));
}

// This rank's cells, as the method has arranged them.
class OwnedCells {
 public:
  // Collective.
  OwnedCells(Job& job, const BlockTraining& training)
      : numbers_(training.method.grid, training.method.layering.layers()),
        first_(OwnedHere(job, training.method.grid).begin * numbers_.in_row()),
        blocks_(OwnedHere(job, training.method.grid).size() * numbers_.in_row()) {
    BlockMethod& method = training.method;
    std::atomic<std::uint64_t> counted = 0;
    const auto keep = [&](BlockName name, std::span<const Count> counts) {
      std::vector<Cell> cells(counts.size());
      std::ranges::transform(counts, cells.begin(), [](Count count) {
        return Cell{count.row, count.column,
                    static_cast<float>(static_cast<double>(count.value) / kCountUnit)};
      });
      method.Arrange(name, cells);
      blocks_[numbers_.Of(name) - first_] = job.store().Put(std::as_bytes(std::span(cells)));
      counted += counts.size();
    };
    const auto free_tokens = [&] {
      training.corpus->tokens = {};
      malloc_trim(0);
    };
    FetchBlocks(job, training,
                {method.grid, method.layering, {0, method.grid.blocks()}, keep, free_tokens});
    malloc_trim(0);
    total_ = job.world().Allreduce(counted.load(), Reduction::kSum);
    if (total_ == 0) {
      throw AgreedError("the counts hold no pair of words, so there is nothing to learn.");
    }
    job.Say(fmt::format("counted {} cells in {} x {} blocks", total_, method.grid.blocks(),
                        method.grid.blocks()));
    method.SetRowSums(RowSums(job, method.grid));
  }

  // On all ranks.
  [[nodiscard]] double total() const { return static_cast<double>(total_); }

  // Left to the heap, the pages would be freed by one thread as the program ends.
  void Release(int threads) {
    const std::size_t batch = 1 + blocks_.size() / threads / 4;
    ParallelBatches(threads, blocks_.size(), batch, [&](Interval some, int /*thread*/) {
      for (std::size_t i = some.begin; i < some.end; ++i) blocks_[i].Discard();
    });
  }

  [[nodiscard]] std::span<const Cell> View(BlockName name, std::vector<Cell>& buffer) const {
    return blocks_[numbers_.Of(name) - first_].View(buffer);
  }

  // Collective. The mean, from about a million cells on each rank, as all blocks are alike.
  [[nodiscard]] double UntrainedLoss(const Job& job, const BlockMethod& method) const {
    constexpr std::size_t kEnoughCells = 1 << 20;
    const Interval owned = OwnedHere(job, method.grid);
    const std::size_t blocks = method.grid.blocks();
    std::vector<BlockName> names;
    for (std::size_t i = 0, seen = 0; i < owned.size() * blocks && seen < kEnoughCells; ++i) {
      for (std::size_t layer = 0; layer < method.layering.layers(); ++layer) {
        names.push_back({owned.begin + i / blocks, i % blocks, layer});
        seen += blocks_[numbers_.Of(names.back()) - first_].size() / sizeof(Cell);
      }
    }
    std::vector<LossSum> losses(names.size());
    ParallelFor(job.threads(), names.size(), [&](std::size_t i, int /*thread*/) {
      std::vector<Cell> buffer;
      losses[i] = method.UntrainedLoss(names[i], View(names[i], buffer));
    });
    LossSum sum;
    for (const LossSum& loss : losses) sum += loss;
    return job.world().Allreduce(sum.loss, Reduction::kSum) /
           job.world().Allreduce(sum.terms, Reduction::kSum);
  }

 private:
  // Each is summed by one thread in a fixed order, and the other ranks add only zeros to it.
  [[nodiscard]] std::vector<double> RowSums(const Job& job, const BlockGrid& grid) const {
    std::vector<double> sums(grid.words());
    const Interval owned = OwnedHere(job, grid);
    ParallelFor(job.threads(), owned.size(), [&](std::size_t i, int /*thread*/) {
      std::vector<double> by_place(grid.SizeOf(owned.begin + i));
      std::vector<Cell> buffer;
      for (const auto& block :
           std::span(blocks_).subspan(i * numbers_.in_row(), numbers_.in_row())) {
        for (const Cell cell : block.View(buffer)) by_place[cell.row] += cell.value;
      }
      for (std::size_t place = 0; place < by_place.size(); ++place) {
        sums[grid.WordAt(owned.begin + i, place)] = by_place[place];
      }
    });
    job.world().StartAllreduce(std::span(sums), Reduction::kSum).Wait();
    return sums;
  }

  BlockNumbers numbers_;
  std::size_t first_;
  std::vector<SpillStore::Blob> blocks_;
  std::uint64_t total_ = 0;
};

class BlockDriver {
 public:
  BlockDriver(const Run& run, const BlockTraining& training, const OwnedCells& cells)
      : job_(run.job),
        method_(training.method),
        grid_(method_.grid),
        cells_(cells),
        monitor_(run, "cells", grid_.blocks(), {cells.UntrainedLoss(job_, method_), true}),
        first_shift_(Rng({training.seed, StableHash("first shift")}).Next() % grid_.blocks()),
        ring_(job_, method_, first_shift_ + monitor_.step()),
        slots_(job_.threads()) {
    const Hdf5File* resumed = run.checkpoints.resumed();
    job_.world().Together([&] { resumed != nullptr ? LoadParameters(*resumed) : Initialize(); });
    method_.SetThreads(job_.threads());
  }

  void Train() {
    const std::uint64_t shifts_at_once = ShiftsAtOnce();
    while (monitor_.step() < monitor_.total_steps()) {
      const Interval shifts = monitor_.Next(shifts_at_once);
      const LossSum loss =
          ring_.Advance(shifts.size(), [&](BlockTask& task) { return PlanBlock(task); });
      monitor_.Report(shifts.end, {loss.terms, loss},
                      [&](Hdf5File* file) { SaveParameters(file); });
    }
  }

  std::optional<Hdf5File> SaveModel(const std::string& output) {
    std::optional<Hdf5File> file;
    std::vector<DatasetWriter> writers;
    job_.world().Together([&] {
      if (!job_.world().is_last()) return;
      method_.Describe(file.emplace(Hdf5File::Create(output, "model")));
      monitor_.WriteLosses(*file);
      for (const WordMatrix& result : method_.outputs) writers.push_back(Create(*file, result));
    });
    std::vector<std::vector<Matrix>> results(job_.threads());
    ring_.Gather([&](WordId first, BlockParameters rows, BlockParameters columns, int thread) {
      results[thread].resize(method_.outputs.size());
      std::vector<MatrixView> views;
      for (std::size_t i = 0; i < method_.outputs.size(); ++i) {
        Matrix& result = results[thread][i];
        if (result.rows() < rows[0].rows())
          result = Matrix(rows[0].rows(), method_.outputs[i].columns);
        std::ranges::fill(views.emplace_back(result.view().Slice(0, rows[0].rows())).padded(), 0);
      }
      method_.Finish(rows, columns, views);
      for (std::size_t i = 0; i < views.size(); ++i) Write(writers[i], first, views[i]);
    });
    return file;
  }

 private:
  // A block's cells, by layer.
  struct alignas(64) Slot {
    std::vector<std::vector<Cell>> buffers;
    std::vector<std::span<const Cell>> cells;
  };

  // Between the points at which all are idle, and a checkpoint can be taken. More of them reuse
  // more of the cache.
  [[nodiscard]] std::uint64_t ShiftsAtOnce() const {
    constexpr std::uint64_t kBlocksPerThread = 64;
    constexpr double kSeconds = 2;
    const std::uint64_t threads = job_.total_threads();
    const double share_of_epoch = std::min(
        0.25, kSeconds * static_cast<double>(threads) / method_.EpochSeconds(cells_.total()));
    return std::max(
        DivideRoundingUp(kBlocksPerThread * threads, grid_.blocks()),
        static_cast<std::uint64_t>(share_of_epoch * static_cast<double>(grid_.blocks())));
  }

  [[nodiscard]] std::string Name(Side side, std::size_t parameter) const {
    return fmt::format("parameters/{}/{}", side == Side::kRows ? "rows" : "columns",
                       method_.parameters[parameter].name);
  }

  void Initialize() {
    ring_.ForEachHeld([&](Side side, std::size_t block, std::size_t first, BlockParameters words) {
      for (std::size_t i = 0; i < words[0].rows(); ++i) {
        method_.Initialize(side, grid_.WordAt(block, first + i), words, i);
      }
    });
  }

  void LoadParameters(const Hdf5File& file) {
    std::map<Side, std::vector<DatasetReader>> readers;
    for (const Side side : {Side::kRows, Side::kColumns}) {
      for (std::size_t p = 0; p < method_.parameters.size(); ++p) {
        readers[side].push_back(file.OpenForThreads<float>(
            Name(side, p), {grid_.words(), method_.parameters[p].columns}));
      }
    }
    ring_.Scatter([&](Side side, WordId first, BlockParameters words) {
      for (std::size_t p = 0; p < words.size(); ++p) readers.at(side)[p].ReadRows(first, words[p]);
    });
  }

  [[nodiscard]] TileStages PlanBlock(BlockTask& task) {
    auto& [buffers, cells] = slots_[task.slot];
    buffers.resize(method_.layering.layers());
    cells.resize(buffers.size());
    for (std::size_t layer = 0; layer < cells.size(); ++layer) {
      cells[layer] = cells_.View({task.name.row, task.name.column, layer}, buffers[layer]);
    }
    task.cells = cells;
    task.step -= first_shift_;
    return method_.Stages(task);
  }

  void SaveParameters(Hdf5File* file) {
    std::vector<DatasetWriter> writers;
    for (std::size_t p = 0; file != nullptr && p < method_.parameters.size(); ++p) {
      for (const Side side : {Side::kRows, Side::kColumns}) {
        writers.push_back(Create(*file, {Name(side, p), method_.parameters[p].columns}));
      }
    }
    ring_.Gather([&](WordId first, BlockParameters rows, BlockParameters columns, int /*thread*/) {
      for (std::size_t p = 0; p < rows.size(); ++p) {
        Write(writers[2 * p], first, rows[p]);
        Write(writers[2 * p + 1], first, columns[p]);
      }
    });
  }

  [[nodiscard]] DatasetWriter Create(Hdf5File& file, const WordMatrix& matrix) const {
    return file.CreateForThreads<float>(matrix.name, {grid_.words(), matrix.columns});
  }

  void Write(const DatasetWriter& writer, WordId first, ConstMatrixView rows) const {
    monitor_.CheckFinite(rows);
    writer.WriteRows(first, rows);
  }

  Job& job_;
  BlockMethod& method_;
  const BlockGrid& grid_;
  const OwnedCells& cells_;
  Monitor monitor_;
  std::uint64_t first_shift_;
  BlockRing ring_;
  std::vector<Slot> slots_;
};

}  // namespace

Footprint ModelFootprint(const Job& job, const BlockMethod& method) {
  const std::size_t blocks = method.grid.blocks();
  const std::size_t working_ranks = std::min<std::size_t>(blocks, job.world().size());
  const std::size_t rotating = working_ranks > 1 ? working_ranks : 0;
  const std::size_t owned = OwnedHere(job, method.grid).size();
  const std::size_t held = 2 * owned + (rotating > 0 ? BlockRing::kSpareColumns : 0);
  const auto busy = static_cast<int>(static_cast<double>(owned) * method.threads_per_block);
  return {
      .layout = fmt::format("{0} x {0} blocks of up to {1} words", blocks, method.grid.widest()),
      .words = method.grid.words(),
      .model_bytes = held * BlockRing::BlockBytes(method) + job.threads() * method.thread_bytes +
                     (job.world().is_last() ? BlockRing::GatherBytes(job, method) : 0),
      .epoch_traffic_bytes = blocks * rotating * BlockRing::BlockBytes(method),
      .busy_threads = std::min(job.threads(), busy)};
}

Footprint FootprintOf(Job& job, const BlockTraining& training, std::optional<CountsShape> kept) {
  const BlockGrid& grid = training.method.grid;
  const std::uint64_t rows_here = OwnedHere(job, grid).size();
  const std::uint64_t row_cells = CellsInARow(job, training, training.method.layering);
  const std::uint64_t cell_bytes = row_cells * rows_here * sizeof(Cell);
  Footprint footprint = ModelFootprint(job, training.method);
  footprint.layout += fmt::format(", with about {} cells", row_cells * grid.blocks());
  footprint.workload = WorkloadOf(training.method, row_cells * grid.blocks(),
                                  training.corpus != nullptr ? training.corpus->size : 0);
  footprint.data_bytes = std::min(cell_bytes, job.store_bytes());
  footprint.scratch_bytes = cell_bytes - footprint.data_bytes;
  if (training.corpus == nullptr) return footprint;

  const Layering counted = kept ? kept->Stored() : training.method.layering;
  const std::uint64_t row_counts = kept ? CellsInARow(job, training, counted) : row_cells;
  const CountingNeeds needs =
      NeedsOfCounting(job, *training.corpus, grid, counted, row_counts * grid.blocks());
  const std::uint64_t stored = training.corpus->share.size() * sizeof(Token) + needs.partial_bytes +
                               (kept ? row_counts * rows_here * kStoredCellBytes : cell_bytes);
  const std::uint64_t in_memory = std::min(stored, job.store_bytes());
  footprint.counting_bytes = in_memory + needs.working_bytes;
  footprint.scratch_bytes = std::max(footprint.scratch_bytes, stored - in_memory);
  return footprint;
}

std::optional<Hdf5File> TrainBlocks(const Run& run, const BlockTraining& training,
                                    const std::string& output) {
  Footprint footprint = ModelFootprint(run.job, training.method);
  MentionIdleRanks(run.job, training.method.grid);
  OwnedCells cells(run.job, training);
  footprint.data_bytes = run.job.store().bytes_in_memory();
  CheckFits(run.job, footprint);
  BlockDriver driver(run, training, cells);
  driver.Train();
  cells.Release(run.job.threads());
  return driver.SaveModel(output);
}

}  // namespace wordshard
