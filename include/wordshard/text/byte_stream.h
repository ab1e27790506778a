// A stream of bytes that can be looked into before they are taken.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace wordshard {

class ByteStream {
 public:
  explicit ByteStream(std::string name) : name_(std::move(name)) {}
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  // The next `count` bytes, or fewer at the end. A view lasts until the next Peek, Block or Read.
  [[nodiscard]] std::string_view Peek(std::size_t count);
  // As many bytes as are at hand; none only at the end.
  [[nodiscard]] std::string_view Block();
  // Moves past bytes that have been looked at.
  void Skip(std::size_t count) { next_ += count; }
  // Fills less than `buffer` only at the end.
  std::size_t Read(std::span<char> buffer);

  // The path and, for a file within an archive, its name in brackets.
  [[nodiscard]] const std::string& name() const { return name_; }
  // Of the next byte.
  [[nodiscard]] std::uint64_t offset() const { return filled_ - (buffer_.size() - next_); }

 protected:
  // Gives some bytes; none only at the end.
  virtual std::size_t Fill(std::span<char> buffer) = 0;
  void StartAt(std::uint64_t offset) { filled_ = offset; }

 private:
  std::size_t FillAll(std::span<char> buffer);

  std::string name_;
  std::string buffer_;
  std::size_t next_ = 0;
  std::uint64_t filled_ = 0;
  bool ended_ = false;
};

}  // namespace wordshard
