// The lines of a text file of vectors.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/byte_reader.h"
#include "wordshard/base/strings.h"

namespace wordshard {

struct Line {
  std::string_view text;
  std::uint64_t number = 0;
};

// Counts lines from 1, whether they end in LF, CRLF or CR, and passes over blank ones.
class Lines {
 public:
  explicit Lines(ByteReader& reader) : reader_(reader) {}

  std::optional<std::string> Next() {
    while (true) {
      const std::uint64_t start = reader_.offset();
      const auto text = reader_.Until(delimiter_);
      if (!text) return std::nullopt;
      ended_ = reader_.offset() > start + text->size();
      ++number_;
      if (!Trim(*text).empty()) return std::string(*text);
    }
  }
  // The next lines that end within `bytes`, if any do. Their text lasts until the reader is used.
  std::vector<Line> Some(std::size_t bytes, std::size_t most_lines) {
    std::vector<Line> lines;
    std::string_view ahead = reader_.Peek(bytes);
    for (std::size_t end = 0;
         lines.size() < most_lines && (end = ahead.find(*delimiter_)) != ahead.npos;) {
      ++number_;
      if (!Trim(ahead.substr(0, end)).empty()) lines.push_back({ahead.substr(0, end), number_});
      ahead.remove_prefix(end + 1);
      reader_.Skip(end + 1);
    }
    return lines;
  }
  [[nodiscard]] std::uint64_t number() const { return number_; }
  // Whether the latest line from Next had a line end.
  [[nodiscard]] bool ended() const { return ended_; }

 private:
  static const char* DelimiterOf(std::string_view start) {
    const bool only_returns = start.find('\n') == start.npos && start.find('\r') != start.npos;
    return only_returns ? "\r" : "\n";
  }

  ByteReader& reader_;
  const char* delimiter_ = DelimiterOf(reader_.Peek(1 << 16));
  std::uint64_t number_ = 0;
  bool ended_ = true;
};

}  // namespace wordshard
