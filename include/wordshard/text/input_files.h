// Finds input files and reads their bytes, unpacked.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wordshard/base/parallel.h"
#include "wordshard/text/byte_stream.h"

namespace wordshard {

// Such as .git, .DS_Store and the __MACOSX that macOS adds to archives.
[[nodiscard]] bool IsHiddenName(const std::string& name);

// The paths in their order, each folder replaced by the files beneath it, sorted by name. Hidden
// files in a folder are left out, as are wordshard's own. "-" is standard input.
[[nodiscard]] std::vector<std::string> ListFiles(std::span<const std::string> paths);
// The same, but refuses one of wordshard's own files that is named, as by a shell's "text/*".
[[nodiscard]] std::vector<std::string> ListCorpus(std::span<const std::string> paths);

class Archive;
class WorkerPool;

// A plain file or a pipe; gzip, bzip2, xz, zstd or lz4; or the files within a zip or tar, which may
// be packed in turn.
class ByteSource {
 public:
  // With a pool, which must outlive it, the blocks of bzip2 and xz are unpacked side by side.
  explicit ByteSource(const std::string& path, WorkerPool* pool = nullptr);
  // Only those bytes of a plain file.
  ByteSource(const std::string& path, Interval bytes);
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  ~ByteSource();

  // Moves to the first or next file within. False when none is left, and all has proved whole.
  bool NextMember();
  // After NextMember has given true.
  [[nodiscard]] ByteStream& member() const { return *layers_.back().stream; }
  // Whether the file's bytes are not the text itself.
  [[nodiscard]] bool packed() const { return packed_; }

 private:
  struct Layer {
    std::unique_ptr<ByteStream> stream;
    std::unique_ptr<Archive> archive;  // If the stream is one.
  };
  // Adds layers until the last is an archive or is not packed.
  void Unwrap(std::unique_ptr<ByteStream> stream);

  std::vector<Layer> layers_;  // Each reads from the one before.
  WorkerPool* pool_ = nullptr;
  bool packed_ = false;
  bool started_ = false;
};

}  // namespace wordshard
