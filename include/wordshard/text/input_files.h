// Finds input files and reads their bytes, unpacked.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wordshard/base/parallel.h"

struct archive;
struct gzFile_s;

namespace wordshard {

// The paths in their order, each folder replaced by the files beneath it, sorted by name.
// Hidden files in a folder are left out. "-" is standard input.
[[nodiscard]] std::vector<std::string> ListFiles(std::span<const std::string> paths);

// A plain file or a pipe; gzip, bzip2, xz, zstd or lz4; or the files within a zip or tar.
class ByteSource {
 public:
  explicit ByteSource(std::string path);
  // Only those bytes of a plain file.
  ByteSource(std::string path, Interval bytes);
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  ~ByteSource();

  // Moves to the first or next file within; false when none is left.
  bool NextMember();
  // Fills less than `buffer` only at the member's end.
  std::size_t Read(std::span<char> buffer);

  // The path, and the member's name if it has one.
  [[nodiscard]] const std::string& name() const { return name_; }
  // Of the next byte, within the unpacked member.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  // After NextMember: whether the file's bytes are not the text itself.
  [[nodiscard]] bool packed() const;

 private:
  // Negative on failure.
  std::int64_t ReadFile(std::span<char> buffer);
  [[noreturn]] void FailUnpacking() const;

  std::string path_;
  std::string name_;
  // zlib passes other files through, and checks gzip's CRC, which libarchive does not.
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string block_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;  // Null for a range of bytes.
  std::optional<Interval> range_;
  std::uint64_t offset_ = 0;
  bool started_ = false;
};

}  // namespace wordshard
