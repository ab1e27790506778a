// Reads the numbers that fill text files of vectors, such as -0.012345.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace wordshard {

static_assert(std::endian::native == std::endian::little);

// So many bytes must be readable for ParseShortDecimal.
inline constexpr std::ptrdiff_t kShortDecimalBytes = 20;

// A sign, one digit, a point, up to 16 digits and then a space or a tab. Sets `value` as from_chars
// would and returns the place of that space, or gives null for the caller to use from_chars.
// That takes three times as long, since it branches on the sign and on each digit.
[[nodiscard]] inline const char* ParseShortDecimal(const char* text, float& value) {
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  struct Digits {
    int count;
    std::int64_t number;  // With zeros added to make eight.
  };
  const auto digits_at = [](const char* start) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, start, sizeof(bytes));
    bytes ^= '0' * kEachByte;
    const std::uint64_t above_nine = ((bytes + 0x76 * kEachByte) | bytes) & 0x80 * kEachByte;
    bytes &= ((above_nine & -above_nine) >> 7) - 1;
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00FF00FF00FF00FF;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000FFFF0000FFFF;
    bytes = (bytes * 10'000 + (bytes >> 32)) & 0xFFFFFFFF;
    return Digits{std::countr_zero(above_nine) / 8, static_cast<std::int64_t>(bytes)};
  };

  const std::uint32_t negative = text[0] == '-' ? 1 : 0;
  text += negative;
  const auto whole = static_cast<unsigned char>(text[0] - '0');
  if (whole > 9 || text[1] != '.') return nullptr;
  const Digits first = digits_at(text + 2);
  const Digits second = digits_at(text + 10);
  const int goes_on = -(first.count / 8);  // A mask.
  const char* const end = text + 2 + first.count + (second.count & goes_on);
  if (*end != ' ' && *end != '\t') return nullptr;

  constexpr std::int64_t kEightZeros = 100'000'000;
  const double size =
      1e-16 * static_cast<double>((whole * kEightZeros + first.number) * kEightZeros +
                                  (second.number & goes_on));
  // That is within 3 of its last bits, which matters only beside the middle between two floats.
  constexpr std::uint64_t kMiddle = 1 << 28;
  if ((std::bit_cast<std::uint64_t>(size) + 8 - kMiddle) % (2 * kMiddle) <= 16) return nullptr;
  value =
      std::bit_cast<float>(std::bit_cast<std::uint32_t>(static_cast<float>(size)) | negative << 31);
  return end;
}

}  // namespace wordshard
