#include "app/input_lines.h"

#include <unistd.h>

#include <cerrno>
#include <utility>

#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"

namespace wordshard {

std::vector<std::string> InputLines::Next() {
  std::vector<std::string> lines;
  std::string block(std::size_t{1} << 18, '\0');
  while (lines.empty() && !ended_) {
    const ssize_t size = read(STDIN_FILENO, block.data(), block.size());
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) throw SystemError("read", "standard input");
    for (const char c : std::string_view(block.data(), size)) {
      const bool ends_crlf = std::exchange(after_return_, c == '\r') && c == '\n';
      if (c != '\r' && c != '\n') {
        unfinished_ += c;
      } else if (!ends_crlf) {
        lines.push_back(std::exchange(unfinished_, ""));
      }
    }
    ended_ = size == 0;
    if (ended_ && !unfinished_.empty()) lines.push_back(std::exchange(unfinished_, ""));
  }
  if (!std::exchange(started_, true) && !lines.empty() && lines[0].starts_with(kByteOrderMark)) {
    lines[0].erase(0, kByteOrderMark.size());
  }
  return lines;
}

}  // namespace wordshard
