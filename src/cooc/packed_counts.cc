#include "wordshard/cooc/packed_counts.h"

#include <array>

namespace wordshard {
namespace {

// Numbers are LEB128. Nearly all have one byte or two, at random, so those share a branch.
constexpr std::size_t kLongestNumber = 10;

inline char* Put(std::uint64_t number, char* out) {
  for (; number >= 1 << 14; number >>= 7) *out++ = static_cast<char>(number | 0x80);
  const std::uint64_t more = number >= 0x80 ? 1 : 0;
  out[0] = static_cast<char>(number | more << 7);
  out[1] = static_cast<char>(number >> 7);
  return out + 1 + more;
}

class NumberReader {
 public:
  explicit NumberReader(std::string_view bytes)
      : next_(reinterpret_cast<const std::uint8_t*>(bytes.data())), end_(next_ + bytes.size()) {}

  [[nodiscard]] std::size_t left() const { return end_ - next_; }
  [[nodiscard]] bool failed() const { return failed_; }

  std::uint64_t Take() {
    if (left() >= 2 && (next_[0] & next_[1] & 0x80) == 0) [[likely]] {
      const std::uint64_t more = next_[0] >> 7;
      const std::uint64_t number = (next_[0] & 0x7FU) | (std::uint64_t{next_[1]} << 7 & -more);
      next_ += 1 + more;
      return number;
    }
    std::uint64_t number = 0;
    for (int shift = 0; shift < 64 && next_ != end_; shift += 7) {
      number |= std::uint64_t{*next_ & 0x7FU} << shift;
      if (*next_++ < 0x80) return number;
    }
    failed_ = true;
    return 0;
  }

 private:
  const std::uint8_t* next_;
  const std::uint8_t* end_;
  bool failed_ = false;
};

}  // namespace

void PackCounts(std::span<const Count> counts, const BlockGrid& grid, std::string& packed) {
  const int bits = grid.place_bits();
  std::array<char, 4096> buffer;
  char* out = Put(counts.size(), buffer.data());
  std::uint64_t next_index = 0;
  for (const Count count : counts) {
    if (out > &buffer.back() - 2 * kLongestNumber) {
      packed.append(buffer.data(), out);
      out = buffer.data();
    }
    const std::uint64_t index = std::uint64_t{count.row} << bits | count.column;
    out = Put((index - next_index) * 2 + (count.value > 1 ? 1 : 0), out);
    if (count.value > 1) out = Put(count.value, out);
    next_index = index + 1;
  }
  packed.append(buffer.data(), out);
}

std::optional<std::span<Count>> UnpackCounts(std::string_view& packed, const BlockGrid& grid,
                                             BlockName name, CountSummer& summer) {
  const int bits = grid.place_bits();
  const std::uint64_t rows = grid.SizeOf(name.row);
  const std::uint64_t columns = grid.SizeOf(name.column);
  NumberReader numbers(packed);
  const std::uint64_t size = numbers.Take();
  if (size > numbers.left()) return std::nullopt;
  const std::span<Count> counts = summer.Extend(size);
  std::uint64_t index = 0;
  for (Count& count : counts) {
    const std::uint64_t step = numbers.Take();
    index += step / 2;
    const std::uint64_t row = index >> bits;
    const std::uint64_t column = index++ - (row << bits);
    const std::uint64_t value = step % 2 == 1 ? numbers.Take() : 1;
    if (row >= rows || column >= columns || value == 0) return std::nullopt;
    count = {static_cast<std::uint16_t>(row), static_cast<std::uint16_t>(column), value};
  }
  if (numbers.failed()) return std::nullopt;
  packed.remove_prefix(packed.size() - numbers.left());
  return counts;
}

}  // namespace wordshard
