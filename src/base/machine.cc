#include "wordshard/base/machine.h"

#include <linux/magic.h>
#include <linux/mempolicy.h>
#include <omp.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <future>
#include <limits>
#include <string>

#include "wordshard/base/error.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

// This process's cgroups (version 2, and version 1's `controller`) and all their ancestors.
std::vector<fs::path> CgroupFolders(const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream membership("/proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(membership, id, ':') &&
                                           std::getline(membership, controllers, ':') &&
                                           std::getline(membership, group);) {
    const bool listed = ("," + controllers + ",").find("," + controller + ",") != std::string::npos;
    if (!controllers.empty() && !listed) continue;
    fs::path folder = folders.emplace_back(fs::path("/sys/fs/cgroup") / controllers);
    for (const fs::path& part : fs::path(group).relative_path()) folders.push_back(folder /= part);
  }
  return folders;
}

// The file's number at `position`. A missing file, "max" and -1 all mean that there is no limit.
double ReadLimit(const fs::path& path, int position = 0) {
  std::ifstream file(path);
  double value = 0;
  for (int i = 0; i <= position; ++i) file >> value;
  return file && value > 0 ? value : kNoLimit;
}

using CpuMask = std::array<cpu_set_t, 8>;  // Room for 8,192 CPUs, the most that Linux supports.

}  // namespace

std::vector<int> AllowedCpus() {
  CpuMask mask = {};
  const std::size_t bytes = sizeof(mask);
  if (sched_getaffinity(0, bytes, mask.data()) != 0) throw SystemError("read", "the CPU mask");
  // Under OMP_PROC_BIND or OMP_PLACES, this thread was narrowed to the first place before main.
  constexpr int kBindToPrimary = 2;  // OpenMP 5.1 renamed it from omp_proc_bind_master.
  const int places = omp_get_proc_bind() == kBindToPrimary ? 0 : omp_get_num_places();
  for (int place = 0; place < places; ++place) {
    std::vector<int> members(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, members.data());
    for (const int cpu : members) CPU_SET_S(cpu, bytes, mask.data());
  }
  std::vector<int> cpus;
  for (std::size_t cpu = 0; cpu < 8 * bytes; ++cpu) {
    if (CPU_ISSET_S(cpu, bytes, mask.data())) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

bool SetThreadCpus(const std::vector<int>& cpus) {
  CpuMask mask = {};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof(mask), mask.data());
  return sched_setaffinity(0, sizeof(mask), mask.data()) == 0;
}

bool MayRunOn(const std::vector<int>& cpus) {
  const auto trial = [&] {
    return SetThreadCpus(cpus) && std::ranges::includes(AllowedCpus(), cpus);
  };
  return std::async(std::launch::async, trial).get();
}

double CpuQuota() {
  double cpus = kNoLimit;
  const auto lower_to = [&](double quota, double period) {
    if (std::isfinite(quota)) cpus = std::min(cpus, quota / period);
  };
  for (const fs::path& folder : CgroupFolders("cpu")) {
    lower_to(ReadLimit(folder / "cpu.max"), ReadLimit(folder / "cpu.max", 1));
    lower_to(ReadLimit(folder / "cpu.cfs_quota_us"), ReadLimit(folder / "cpu.cfs_period_us"));
  }
  return cpus;
}

int UsableCpuCount() {
  const auto allowed = static_cast<double>(AllowedCpus().size());
  return std::max(1, static_cast<int>(std::min(allowed, std::round(CpuQuota()))));
}

std::uint64_t MemoryLimit() {
  constexpr double kLeftByTheSystem = 0.95;
  double bytes =
      kLeftByTheSystem * static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const fs::path& folder : CgroupFolders("memory")) {
    bytes = std::min(
        {bytes, ReadLimit(folder / "memory.max"), ReadLimit(folder / "memory.limit_in_bytes")});
  }
  return static_cast<std::uint64_t>(bytes);
}

bool MemoryIsConfined() {
  rlimit addresses = {};
  getrlimit(RLIMIT_AS, &addresses);
  int policy = MPOL_DEFAULT;  // It stays so on a kernel without NUMA.
  syscall(SYS_get_mempolicy, &policy, nullptr, 0, nullptr, 0);
  return addresses.rlim_cur < MemoryLimit() || (policy & ~MPOL_MODE_FLAGS) == MPOL_BIND;
}

bool IsHeldInMemory(const std::string& folder) {
  struct statfs system = {};
  return statfs(folder.c_str(), &system) == 0 &&
         (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}

}  // namespace wordshard
