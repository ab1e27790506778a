// The failures that users are told about. They are reported once, by the program's entry point.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace wordshard {

// The message gives the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A fault in a user's file, printed as "file:line: cause. remedy".
class InputError : public Error {
 public:
  struct Details {
    std::string file;
    std::uint64_t line = 0;  // From 1; 0 where the fault has no line.
    std::string cause;
    std::string remedy;
  };
  explicit InputError(const Details& details);
};

// "cannot <action> '<path>': <what errno says>".
[[nodiscard]] Error SystemError(std::string_view action, std::string_view path);

// What to tell the user about any exception.
[[nodiscard]] std::string Explain(const std::exception& error);

}  // namespace wordshard
