#include "wordshard/text/byte_stream.h"

#include <algorithm>

namespace wordshard {

std::size_t ByteStream::FillAll(std::span<char> buffer) {
  std::size_t size = 0;
  while (!ended_ && size < buffer.size()) {
    const std::size_t more = Fill(buffer.subspan(size));
    ended_ = more == 0;
    size += more;
  }
  filled_ += size;
  return size;
}

std::string_view ByteStream::Peek(std::size_t count) {
  // A first look is short, since it may be all that is wanted of a file.
  const std::size_t block = filled_ == 0 ? 1 << 10 : 1 << 16;
  if (buffer_.size() - next_ < count && !ended_) {
    buffer_.erase(0, std::exchange(next_, 0));
    const std::size_t kept = buffer_.size();
    buffer_.resize(std::max(count, kept + block));
    buffer_.resize(kept + FillAll(std::span(buffer_).subspan(kept)));
  }
  return std::string_view(buffer_).substr(next_, count);
}

std::string_view ByteStream::Block() {
  return Peek(1).empty() ? "" : std::string_view(buffer_).substr(next_);
}

std::size_t ByteStream::Read(std::span<char> buffer) {
  const std::size_t held = buffer_.copy(buffer.data(), buffer.size(), next_);
  next_ += held;
  return held + FillAll(buffer.subspan(held));
}

}  // namespace wordshard
