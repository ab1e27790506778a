// Reads a file of vectors, knowing its place for error messages.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "wordshard/base/error.h"
#include "wordshard/text/input_files.h"

namespace wordshard {

class ByteReader {
 public:
  explicit ByteReader(const std::string& path);

  // Up to `count` bytes, without moving past them. A view lasts until the next call.
  [[nodiscard]] std::string_view Peek(std::size_t count) { return bytes().Peek(count); }
  void Skip(std::size_t count) { bytes().Skip(count); }
  // The bytes before the next of `delimiters`, which is passed too. The end of the file also ends
  // them; after that there is nothing.
  [[nodiscard]] std::optional<std::string_view> Until(std::string_view delimiters);
  // `what` names the thing being read, in case the file ends first.
  void Read(std::span<std::byte> out, std::string_view what);
  template <class Plain>
  [[nodiscard]] Plain Read(std::string_view what) {
    Plain value{};
    Read(std::as_writable_bytes(std::span(&value, 1)), what);
    return value;
  }

  // Refuses a header that asks for more bytes than a plain file has left.
  void CheckRoomFor(double needed, const std::string& claim) const;
  // Whether that check can refuse.
  [[nodiscard]] bool knows_size() const { return size_.has_value(); }
  // Refuses an archive that goes on to another file. Nothing can be read after this.
  void CheckOnlyMember();
  [[nodiscard]] std::uint64_t offset() const { return bytes().offset(); }
  [[nodiscard]] const std::string& name() const { return bytes().name(); }
  // Placed by `line`, or by the present offset if that is 0.
  [[nodiscard]] InputError Fault(std::uint64_t line, const std::string& cause,
                                 const std::string& remedy = kCopyAgain) const;

 private:
  static constexpr const char* kCopyAgain = "If the file was cut short, copy or export it again.";

  [[nodiscard]] ByteStream& bytes() const { return source_.member(); }

  ByteSource source_;
  std::optional<std::uint64_t> size_;  // Unknown for a compressed file or a pipe.
};

}  // namespace wordshard
