// One shape for all the decompressing libraries.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "wordshard/text/byte_stream.h"
#include "wordshard/text/ordered_work.h"

namespace wordshard {

struct Step {
  std::size_t taken = 0;
  std::size_t given = 0;
  bool ended = false;
  const char* fault = nullptr;
};

// Decodes one member of a file, a step at each call. The input is empty only at the file's end.
using Codec = std::function<Step(std::string_view input, std::span<char> output)>;

inline constexpr const char* kDamagedBzip2 = "the bzip2 data is damaged";

[[nodiscard]] Codec Bzip2();
// Decodes the bzip2 members that follow each other in `packed`. It takes the bytes from there
// itself, and not from its input.
[[nodiscard]] Codec Bzip2SideBySide(ByteStream& packed, WorkerPool& pool);

}  // namespace wordshard
