// Sizes and durations as people write them, and a stopwatch.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wordshard {

struct ByteSize {
  std::uint64_t bytes = 0;
};

struct Duration {
  double seconds = 0;
};

// "256M", "1.5 GiB". K, M, G and T are powers of 1024, as in slurm. The unit is required.
[[nodiscard]] std::optional<ByteSize> ParseByteSize(std::string_view text);
// "90s", "10m", "1.5h". The unit is required.
[[nodiscard]] std::optional<Duration> ParseDuration(std::string_view text);

// Each gives a form that its parser reads.
[[nodiscard]] std::string FormatBytes(std::uint64_t bytes);
[[nodiscard]] std::string FormatDuration(double seconds);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace wordshard
