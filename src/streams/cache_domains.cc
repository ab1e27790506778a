#include "wordshard/streams/cache_domains.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

// A merge visits every domain's copy, so beyond this neighbours share one.
constexpr int kMostDomains = 16;
constexpr int kMostNumaNodes = 1024;  // Linux's limit.

int NumaNodeOf(const std::filesystem::path& cpu) {
  std::error_code not_shown;
  for (const auto& entry : std::filesystem::directory_iterator(cpu, not_shown)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("node")) return ParseNumber<int>(name.substr(4)).value_or(0);
  }
  return 0;
}

}  // namespace

std::vector<int> CacheLabels(std::span<const int> cpus, const std::string& folder) {
  std::vector<int> labels(std::ranges::max(cpus) + 1);
  for (const int cpu : cpus) {
    const std::string path = fmt::format("{}/cpu{}", folder, cpu);
    int first_sharer = 0;  // Also where there is no L3 cache.
    std::ifstream(path + "/cache/index3/shared_cpu_list") >> first_sharer;
    labels[cpu] = 1 + first_sharer * kMostNumaNodes + NumaNodeOf(path);
  }
  return labels;
}

CacheDomains::CacheDomains(int threads, int forced, std::span<const int> labels)
    : threads_(threads) {
  std::set<int> found(labels.begin(), labels.end());
  found.erase(0);
  const int shown = std::clamp(static_cast<int>(found.size()), 1, kMostDomains);
  count_ = std::min(forced > 0 ? forced : shown, threads);
  if (forced > 0 || count_ == 1 || count_ == threads) return;
  for (const int label : labels) {
    const auto place = std::distance(found.begin(), found.lower_bound(label));
    by_cpu_.push_back(static_cast<int>(place * count_ / std::ssize(found)));
  }
}

int CacheDomains::Of(int thread, int cpu) const {
  if (cpu >= 0 && cpu < std::ssize(by_cpu_)) return by_cpu_[cpu];
  return thread * count_ / threads_;
}

}  // namespace wordshard
