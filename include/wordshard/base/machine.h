// The CPUs and memory that this process may really use, after affinity and cgroup limits.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wordshard {

// The numbers of the CPUs in this process's affinity mask.
[[nodiscard]] std::vector<int> AllowedCpus();
// How many CPUs' worth of time the cgroup grants; infinite where it sets no limit.
[[nodiscard]] double CpuQuota();
// The threads worth starting in a process that has those CPUs to itself.
[[nodiscard]] int UsableCpuCount();
// The smaller of the machine's memory and the cgroup's limit, in bytes.
[[nodiscard]] std::uint64_t MemoryLimit();
// Whether files in this folder take memory and not disk, as in /dev/shm and often in /tmp.
[[nodiscard]] bool IsHeldInMemory(const std::string& folder);

}  // namespace wordshard
