// The layers between a file and its contents. Each gives every byte, or throws.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "wordshard/base/error.h"
#include "wordshard/text/byte_stream.h"

namespace wordshard {

class WorkerPool;

inline constexpr std::size_t kTarBlock = 512;

[[nodiscard]] inline InputError CannotUnpack(const std::string& name, std::string_view cause) {
  return InputError({.file = name,
                     .cause = fmt::format("cannot unpack it: {}", cause),
                     .remedy = "If it is damaged or cut short, copy it again."});
}

// Null unless `packed`, which must outlive the result, starts as gzip, bzip2, xz, zstd or lz4.
// The pool may be null.
[[nodiscard]] std::unique_ptr<ByteStream> Decompressed(ByteStream& packed, WorkerPool* pool);
// Whether these few bytes are how a compressed file or a zip starts, short of its whole signature.
[[nodiscard]] bool IsCutSignature(std::string_view bytes);

class Archive {
 public:
  virtual ~Archive() = default;
  // The next file that the same folder would give, or null. It lasts until the next call.
  virtual std::unique_ptr<ByteStream> NextFile() = 0;
};

// Null unless `packed`, which must outlive the result, starts as tar or zip.
[[nodiscard]] std::unique_ptr<Archive> OpenArchive(ByteStream& packed);

}  // namespace wordshard
