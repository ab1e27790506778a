// Remembers a number for each short piece of text. A lookup costs one visit to memory.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace wordshard {

class ShortPieceCache {
 public:
  static constexpr std::size_t kLongest = 12;

  // A piece's bytes, padded with NUL, which no text holds.
  struct Key {
    std::uint64_t head = 0;
    std::uint32_t tail = 0;
  };
  // Of the first kLongest bytes at most. That many must be readable at `piece`, however short it
  // is, so that no branch depends on its length.
  [[nodiscard]] static Key KeyOf(const char* piece, std::size_t length) {
    static constexpr char kMasks[2 * kLongest + 1] =
        "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
    const Key bytes = Load(piece);
    const Key mask = Load(kMasks + kLongest - (length < kLongest ? length : kLongest));
    return {bytes.head & mask.head, bytes.tail & mask.tail};
  }

  // GCC deletes the call unless it is inlined.
  [[gnu::always_inline]] void Prefetch(Key key) const { __builtin_prefetch(&slots_[Home(key)]); }
  // Null if the piece, which must not be empty, is new.
  [[nodiscard]] const std::uint32_t* Find(Key key) const {
    const Slot& slot = slots_[Probe(key)];
    return slot.head != 0 ? &slot.value : nullptr;
  }
  void Insert(Key key, std::uint32_t value);
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct Slot {
    std::uint64_t head = 0;
    std::uint32_t tail = 0;
    std::uint32_t value = 0;
  };

  static Key Load(const char* bytes) {
    Key key;
    std::memcpy(&key.head, bytes, sizeof(key.head));
    std::memcpy(&key.tail, bytes + sizeof(key.head), sizeof(key.tail));
    return key;
  }
  [[nodiscard]] std::size_t Home(Key key) const {
    const std::uint64_t mixed = (key.head + key.tail * 0x94D049BB133111EB) * 0xBF58476D1CE4E5B9;
    return (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15 >> shift_;
  }
  [[nodiscard]] std::size_t Probe(Key key) const {
    for (std::size_t i = Home(key);; i = (i + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[i];
      if ((slot.head == key.head && slot.tail == key.tail) || slot.head == 0) return i;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(256);
  int shift_ = std::countl_zero(std::uint64_t{slots_.size() - 1});
  std::size_t size_ = 0;
};

}  // namespace wordshard
