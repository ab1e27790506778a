// Small string helpers that readers and reports share.
#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace wordshard {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

[[nodiscard]] std::string_view Trim(std::string_view text);
[[nodiscard]] std::string AsciiLower(std::string_view text);
[[nodiscard]] std::string Join(std::span<const std::string> parts, std::string_view separator);

// The whole of `text` as a number, in any locale.
template <class Number>
[[nodiscard]] std::optional<Number> ParseNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || rest != text.end()) return std::nullopt;
  return number;
}

}  // namespace wordshard
