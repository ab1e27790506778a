#include "wordshard/streams/replica.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "wordshard/base/copy.h"

namespace wordshard {
namespace {

// Twice a large L3 cache. A row that is used less has left every cache before its next use.
constexpr std::uint64_t kMostHotBytes = std::uint64_t{64} << 20;
constexpr std::size_t kMostHotRows = 1 << 16;
// With fewer in an epoch, merging a row passes it between caches about as often as using it.
constexpr double kFewestUsesInADomain = 16;

std::size_t RoundUp(std::size_t size, std::size_t unit) {
  return DivideRoundingUp(size, unit) * unit;
}

}  // namespace

std::uint64_t HotRows::Most(std::size_t dim) {
  return std::min<std::uint64_t>(kMostHotRows, kMostHotBytes / Matrix::Bytes(1, dim));
}

bool HotRows::AreWorthCopies(double uses_per_epoch, int domains) {
  return uses_per_epoch >= kFewestUsesInADomain * domains;
}

HotRows::HotRows(std::span<const StreamParameter> parameters, std::size_t dim, int domains) {
  struct Unit {
    double mean_uses;
    RowName first;
    std::size_t rows;
  };
  std::vector<Unit> units;
  for (std::uint32_t p = 0; p < parameters.size(); ++p) {
    const std::span<const float> uses = parameters[p].uses;
    hot_.emplace_back(DivideRoundingUp(uses.size(), unit_));
    for (std::uint32_t row = 0; row < uses.size(); row += unit_) {
      const auto part = uses.subspan(row, std::min<std::size_t>(unit_, uses.size() - row));
      const double sum = std::reduce(part.begin(), part.end(), 0.0);
      units.push_back({sum / static_cast<double>(part.size()), {p, row}, part.size()});
    }
  }
  std::ranges::stable_sort(units, std::greater(), &Unit::mean_uses);
  for (const Unit& unit : units) {
    if (count_ >= Most(dim) || !AreWorthCopies(unit.mean_uses, domains)) break;
    hot_[unit.first.parameter][unit.first.row / unit_] = true;
    count_ += unit.rows;
  }
}

std::vector<Interval> HotRows::Stretches(std::uint32_t parameter, std::size_t rows,
                                         bool hot) const {
  std::vector<Interval> stretches;
  for (std::uint32_t row = 0; row < rows; row += unit_) {
    if (Has({parameter, row}) != hot) continue;
    if (stretches.empty() || stretches.back().end != row) stretches.push_back({row, row});
    stretches.back().end = std::min<std::uint64_t>(rows, row + unit_);
  }
  return stretches;
}

Replica::Plan::Plan(std::span<const StreamParameter> trained, std::size_t columns,
                    CacheDomains found, bool with_others)
    : parameters(trained),
      dim(columns),
      domains(std::move(found)),
      merges(with_others || has_copies()) {
  if (merges && domains.threads() > 1) hot = HotRows(parameters, dim, domains.count());
}

std::uint64_t Replica::Plan::ModelBytes() const {
  std::uint64_t rows = 0;
  for (const StreamParameter& parameter : parameters) rows += parameter.uses.size();
  return Matrix::Bytes(rows, dim);
}

std::uint64_t Replica::Plan::Bytes() const {
  const std::uint64_t sums = ModelBytes() / Matrix::Bytes(1, dim) + domains.threads() * hot.count();
  return ModelBytes() + (merges ? sums * sizeof(float) : 0) +
         (has_copies() ? domains.count() * Matrix::Bytes(hot.count(), dim) : 0);
}

Replica::Replica(Plan plan) : plan_(std::move(plan)) {
  const CacheDomains& domains = plan_.domains;
  std::vector<char*> huge_pages;
  for (std::uint32_t p = 0; p < plan_.parameters.size(); ++p) {
    const std::size_t rows = plan_.parameters[p].uses.size();
    Parameter& parameter = parameters_.emplace_back();
    RemappableMemory values(rows, plan_.dim, plan_.has_copies());
    values.ListHugePages(huge_pages);
    matrices_.push_back(values.view());
    if (plan_.has_copies()) {
      parameter.by_domain = MakeCopies(values, p, Matrix::Bytes(1, plan_.dim), domains.count());
    }
    memory_.push_back(std::move(values));
    if (!plan_.merges) continue;
    RemappableMemory sums(1, rows, plan_.hot.count() > 0);
    parameter.curvature = sums.view().data();
    if (plan_.hot.count() > 0) {
      parameter.curvature_by_thread = MakeCopies(sums, p, sizeof(float), domains.threads());
    }
    memory_.push_back(std::move(sums));
  }
  RemappableMemory::AskForHugePages(domains.threads(), huge_pages);
}

Replica::Copies Replica::MakeCopies(const RemappableMemory& original, std::uint32_t parameter,
                                    std::size_t row_bytes, int users) {
  const std::size_t rows = plan_.parameters[parameter].uses.size();
  // Only the hot rows' pages are ever touched. Values keep their places within huge pages.
  const std::size_t page =
      row_bytes > sizeof(float) ? RemappableMemory::kHugePage : RemappableMemory::PageBytes();
  const std::size_t bytes = RoundUp(rows * row_bytes, page);
  const MatrixView copies = memory_.emplace_back(users, bytes / sizeof(float), false).view();
  for (const Interval cold : plan_.hot.Stretches(parameter, rows, false)) {
    for (int user = 0; user < users; ++user) {
      original.AlsoMap({cold.begin * row_bytes, cold.end * row_bytes}, copies.row(user).data());
    }
  }
  return {copies.data(), copies.stride(), users};
}

void Replica::FillCopies() {
  struct Task {
    ConstMatrixView rows;
    float* copy;
  };
  // A huge page each, as threads that touch a new one at once all clear it.
  const std::size_t task_rows =
      DivideRoundingUp(RemappableMemory::kHugePage, Matrix::Bytes(1, plan_.dim));
  std::vector<Task> tasks;
  for (std::uint32_t p = 0; p < matrices_.size(); ++p) {
    const Copies& copies = parameters_[p].by_domain;
    for (const Interval hot : plan_.hot.Stretches(p, matrices_[p].rows(), true)) {
      for (std::size_t row = hot.begin; row < hot.end; row += task_rows) {
        for (int domain = 0; domain < copies.count; ++domain) {
          tasks.push_back({matrices_[p].Slice(row, std::min<std::size_t>(task_rows, hot.end - row)),
                           copies.Of(domain) + row * matrices_[p].stride()});
        }
      }
    }
  }
  ParallelFor(plan_.domains.threads(), tasks.size(), [&](std::size_t i, int /*thread*/) {
    CopyRange(tasks[i].rows.padded(), tasks[i].copy);
  });
}

std::vector<TrainedMatrix> Replica::TrainedBy(int thread, int domain) const {
  std::vector<TrainedMatrix> trained;
  for (std::size_t p = 0; p < matrices_.size(); ++p) {
    const auto& [by_domain, curvature, by_thread] = parameters_[p];
    float* const values = by_domain.count > 0 ? by_domain.Of(domain) : matrices_[p].data();
    trained.push_back({{values, matrices_[p].rows(), plan_.dim},
                       by_thread.count > 0 ? by_thread.Of(thread) : curvature});
  }
  return trained;
}

float Replica::TakeCurvature(RowName name) {
  if (plan_.parameters[name.parameter].dense) return 1;  // Any value but 0 says that it was used.
  const Parameter& parameter = parameters_[name.parameter];
  if (!plan_.hot.Has(name)) return std::exchange(parameter.curvature[name.row], 0);
  float sum = 0;
  for (int thread = 0; thread < parameter.curvature_by_thread.count; ++thread) {
    float& part = parameter.curvature_by_thread.Of(thread)[name.row];
    if (part != 0) sum += std::exchange(part, 0);
  }
  return sum;
}

void Replica::JoinCopies(RowName name, float curvature, const MergeRule& rule, float* scratch) {
  if (!plan_.has_copies() || !plan_.hot.Has(name)) return;
  const Copies& copies = parameters_[name.parameter].by_domain;
  const std::size_t width = matrices_[name.parameter].stride();
  const std::size_t at = name.row * width;
  float* const joined = matrices_[name.parameter].data() + at;
  std::fill_n(scratch, width, 0);
  int users = 0;
  for (int domain = 0; domain < copies.count; ++domain) {
    const float* const copy = copies.Of(domain) + at;
    if (std::equal(copy, copy + width, joined)) continue;
    AddScaledRow(1, copy, scratch, width);
    ++users;
  }
  if (users == 0) return;
  AddScaledRow(-static_cast<float>(users), joined, scratch, width);
  rule.Apply(scratch, curvature, users);
  AddScaledRow(1, scratch, joined, width);
  // A step that was taken meanwhile is lost, as between any threads that share a row.
  for (int domain = 0; domain < copies.count; ++domain) {
    std::copy_n(joined, width, copies.Of(domain) + at);
  }
}

void Replica::PrefetchCopies(RowName name) const {
  if (!plan_.has_copies() || !plan_.hot.Has(name)) return;
  const MatrixView joined = matrices_[name.parameter];
  const Copies& copies = parameters_[name.parameter].by_domain;
  const std::size_t first = name.row * joined.stride();
  for (std::size_t at = first; at < first + joined.stride(); at += kFloatsPerLine) {
    __builtin_prefetch(joined.data() + at);
    for (int domain = 0; domain < copies.count; ++domain)
      __builtin_prefetch(copies.Of(domain) + at);
  }
}

void Replica::Correct(RowName name, const Bfloat16* merged, const Bfloat16* own, float* base,
                      float* scratch) {
  const std::size_t width = matrices_[name.parameter].stride();
  ApplyMergedChange(merged, own, base, matrices_[name.parameter].row(name.row).data(), width);
  const Copies& copies = parameters_[name.parameter].by_domain;
  for (int domain = 0; domain < copies.count && plan_.hot.Has(name); ++domain) {
    ApplyMergedChange(merged, own, scratch, copies.Of(domain) + name.row * width, width);
  }
}

}  // namespace wordshard
