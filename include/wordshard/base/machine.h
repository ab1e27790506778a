// The CPUs and memory that this process may really use, after affinity and cgroup limits.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wordshard {

// The numbers of the CPUs in this process's affinity mask.
[[nodiscard]] std::vector<int> AllowedCpus();
// Sets the calling thread's mask. Linux leaves out the CPUs that a cgroup forbids, and refuses
// if none is left.
bool SetThreadCpus(const std::vector<int>& cpus);
// Whether a thread of this process could be given all these CPUs.
[[nodiscard]] bool MayRunOn(const std::vector<int>& cpus);
// How many CPUs' worth of time the cgroup grants; infinite where it sets no limit.
[[nodiscard]] double CpuQuota();
// The threads worth starting in a process that has those CPUs to itself.
[[nodiscard]] int UsableCpuCount();
// The smaller of the cgroup's limit and the machine's memory, less what the system keeps, in bytes.
[[nodiscard]] std::uint64_t MemoryLimit();
// Whether this process may have less than that, by `ulimit -v` or by a binding to NUMA nodes.
[[nodiscard]] bool MemoryIsConfined();
// Whether files in this folder take memory and not disk, as in /dev/shm and often in /tmp.
[[nodiscard]] bool IsHeldInMemory(const std::string& folder);

}  // namespace wordshard
