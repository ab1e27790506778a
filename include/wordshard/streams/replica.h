// One copy of the model, which a rank's threads share.
//
// Each cache domain has a copy of the hot rows, and each thread has its own sums of their
// curvature. Those pages are mapped among the shared ones, so a method sees plain matrices.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordshard/kernels/rows.h"
#include "wordshard/methods/stream_method.h"
#include "wordshard/streams/cache_domains.h"
#include "wordshard/streams/merge_rule.h"
#include "wordshard/streams/remappable_memory.h"

namespace wordshard {

struct RowName {
  std::uint32_t parameter;
  std::uint32_t row;
};

// The rows that are used so much that threads would keep taking them from each other's caches.
// They are chosen in units whose curvature sums fill a page, and whose values fill whole pages.
class HotRows {
 public:
  HotRows() = default;  // None.
  HotRows(std::span<const StreamParameter> parameters, std::size_t dim, int domains);

  // About the most that there are.
  [[nodiscard]] static std::uint64_t Most(std::size_t dim);
  [[nodiscard]] static bool AreWorthCopies(double uses_per_epoch, int domains);

  [[nodiscard]] bool Has(RowName name) const {
    return count_ > 0 && hot_[name.parameter][name.row / unit_];
  }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  // The longest stretches of a parameter's `rows` that are hot, or that are not.
  [[nodiscard]] std::vector<Interval> Stretches(std::uint32_t parameter, std::size_t rows,
                                                bool hot) const;

 private:
  std::uint32_t unit_ = static_cast<std::uint32_t>(RemappableMemory::PageBytes() / sizeof(float));
  std::uint64_t count_ = 0;
  std::vector<std::vector<bool>> hot_;
};

class Replica {
 public:
  struct Plan {
    // `with_others` says whether it is merged with other replicas.
    Plan(std::span<const StreamParameter> trained, std::size_t columns, CacheDomains found,
         bool with_others);
    [[nodiscard]] bool has_copies() const { return domains.count() > 1; }
    [[nodiscard]] std::uint64_t ModelBytes() const;
    [[nodiscard]] std::uint64_t Bytes() const;  // With the copies and the sums.

    std::span<const StreamParameter> parameters;
    std::size_t dim;
    CacheDomains domains;
    bool merges;
    HotRows hot;
  };

  // All values are zeros.
  explicit Replica(Plan plan);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  // Their hot rows are as they were last joined.
  [[nodiscard]] std::span<const MatrixView> matrices() const { return matrices_; }
  // Gives every domain the hot rows of matrices().
  void FillCopies();
  // What a thread trains while it is in that domain. `partners` are left null.
  [[nodiscard]] std::vector<TrainedMatrix> TrainedBy(int thread, int domain) const;

  // Training may go on beside the rest, but only one thread at a time may call them for a row.

  // Its sum since the last call.
  [[nodiscard]] float TakeCurvature(RowName name);
  // Merges the domains' changes to a hot row. `scratch` is a row of a Matrix.
  void JoinCopies(RowName name, float curvature, const MergeRule& rule, float* scratch);
  // Starts to fetch what JoinCopies will need, which mostly lies in other domains' caches.
  void PrefetchCopies(RowName name) const;
  // ApplyMergedChange, to the row and all its copies.
  void Correct(RowName name, const Bfloat16* merged, const Bfloat16* own, float* base,
               float* scratch);

 private:
  // The same matrix for each of several users, who share all but its hot rows.
  struct Copies {
    [[nodiscard]] float* Of(int user) const { return first + user * stride; }
    float* first = nullptr;
    std::size_t stride = 0;
    int count = 0;
  };
  struct Parameter {
    Copies by_domain;
    float* curvature = nullptr;
    Copies curvature_by_thread;
  };

  Copies MakeCopies(const RemappableMemory& original, std::uint32_t parameter,
                    std::size_t row_bytes, int users);

  Plan plan_;
  std::vector<RemappableMemory> memory_;
  std::vector<MatrixView> matrices_;
  std::vector<Parameter> parameters_;
};

}  // namespace wordshard
