// Repeats pread or pwrite, either of which may move less than it was asked to.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <span>

namespace wordshard {

template <class Byte, class Call>
bool MoveAll(Call call, int file, std::span<Byte> bytes, std::uint64_t offset) {
  while (!bytes.empty()) {
    const ssize_t moved = call(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (moved <= 0) return false;
    bytes = bytes.subspan(moved);
    offset += moved;
  }
  return true;
}

}  // namespace wordshard
