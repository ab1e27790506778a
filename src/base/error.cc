#include "wordshard/base/error.h"

#include <cerrno>
#include <new>
#include <system_error>

namespace wordshard {

InputError::InputError(const Details& details)
    : Error("{}{}: {}.{}{}", details.file, details.line ? fmt::format(":{}", details.line) : "",
            details.cause, details.remedy.empty() ? "" : " ", details.remedy) {}

Error SystemError(std::string_view action, std::string_view path) {
  return Error("cannot {} '{}': {}.", action, path, std::generic_category().message(errno));
}

std::string Explain(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory.";
  return error.what();
}

}  // namespace wordshard
