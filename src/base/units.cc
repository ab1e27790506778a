#include "wordshard/base/units.h"

#include <fmt/format.h>

#include <charconv>
#include <initializer_list>

#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

struct Unit {
  std::initializer_list<std::string_view> names;
  double scale;
};

std::optional<double> ParseQuantity(std::string_view text, std::initializer_list<Unit> units) {
  constexpr double kLargest = 0x1p62;
  double number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || !(number > 0)) return std::nullopt;
  const std::string given = AsciiLower(Trim({rest, text.end()}));
  for (const Unit& unit : units) {
    for (const std::string_view name : unit.names) {
      if (name == given && number * unit.scale < kLargest) return number * unit.scale;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<ByteSize> ParseByteSize(std::string_view text) {
  const auto bytes = ParseQuantity(text, {{{"b"}, 1},
                                          {{"k", "kb", "kib"}, 0x1p10},
                                          {{"m", "mb", "mib"}, 0x1p20},
                                          {{"g", "gb", "gib"}, 0x1p30},
                                          {{"t", "tb", "tib"}, 0x1p40}});
  if (!bytes || *bytes < 1) return std::nullopt;
  return ByteSize{static_cast<std::uint64_t>(*bytes)};
}

std::optional<Duration> ParseDuration(std::string_view text) {
  const auto seconds = ParseQuantity(text, {{{"s", "sec"}, 1}, {{"m", "min"}, 60}, {{"h"}, 3600}});
  if (!seconds) return std::nullopt;
  return Duration{*seconds};
}

std::string FormatBytes(std::uint64_t bytes) {
  auto size = static_cast<double>(bytes);
  const char* unit = "BKMGTPE";
  for (; size >= 1024; ++unit) size /= 1024;
  return fmt::format("{:.{}f}{}", size, size < 10 && *unit != 'B' ? 1 : 0, *unit);
}

std::string FormatDuration(double seconds) {
  if (seconds < 10) return fmt::format("{:.1f}s", seconds);
  if (seconds < 120) return fmt::format("{:.0f}s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f}m", seconds / 60);
  return fmt::format("{:.1f}h", seconds / 3600);
}

}  // namespace wordshard
