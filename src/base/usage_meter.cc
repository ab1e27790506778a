#include "wordshard/base/usage_meter.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace wordshard {
namespace {

std::uint64_t ResidentBytes() {
  std::uint64_t mapped_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

// getrusage would also count the program that this one replaced.
std::uint64_t PeakResidentBytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) continue;
  std::uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes << 10;
}

UsageMeter::UsageMeter()
    : peak_bytes_(ResidentBytes()), sampler_([this](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
          peak_bytes_ = std::max(peak_bytes_.load(), ResidentBytes());
        }
      }) {}

double UsageMeter::cpu_seconds() const {
  return static_cast<double>(std::clock() - cpu_start_) / CLOCKS_PER_SEC;
}

}  // namespace wordshard
