#include "model/byte_reader.h"

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace wordshard {
namespace {

constexpr std::size_t kLongestLine = std::size_t{1} << 24;

}  // namespace

ByteReader::ByteReader(const std::string& path) : source_(path) {
  if (!source_.NextMember()) throw InputError({.file = path, .cause = "it is empty"});
  if (!source_.packed() && std::filesystem::is_regular_file(path)) {
    size_ = std::filesystem::file_size(path);
  }
}

std::optional<std::string_view> ByteReader::Until(std::string_view delimiters) {
  for (std::size_t wanted = 1 << 12; wanted <= kLongestLine; wanted *= 4) {
    const std::string_view ahead = Peek(wanted);
    if (ahead.empty()) return std::nullopt;
    std::string_view field = ahead;
    for (const char delimiter : delimiters) field = field.substr(0, field.find(delimiter));
    if (field.size() == wanted) continue;
    Skip(std::min(field.size() + 1, ahead.size()));
    return field;
  }
  throw Fault(0, "a word or a line is longer than 16 MiB", "This is not a file of word vectors.");
}

void ByteReader::Read(std::span<std::byte> out, std::string_view what) {
  const std::string_view ahead = Peek(out.size());
  Skip(ahead.size());
  if (ahead.size() < out.size()) throw Fault(0, fmt::format("the file ends within {}", what));
  std::memcpy(out.data(), ahead.data(), ahead.size());
}

void ByteReader::CheckRoomFor(double needed, const std::string& claim) const {
  if (!size_ || needed <= static_cast<double>(*size_ - offset())) return;
  throw Fault(
      0, fmt::format("the header claims {}, but only {} bytes follow", claim, *size_ - offset()));
}

void ByteReader::CheckOnlyMember() {
  if (!source_.NextMember()) return;
  throw InputError({.file = name(),
                    .cause = "the archive holds more than one file",
                    .remedy = "Unpack it and name the one that you want."});
}

InputError ByteReader::Fault(std::uint64_t line, const std::string& cause,
                             const std::string& remedy) const {
  return InputError({.file = name(),
                     .line = line,
                     .cause = line > 0 ? cause : fmt::format("at byte {}, {}", offset(), cause),
                     .remedy = remedy});
}

}  // namespace wordshard
