// Numbers distinct strings in the order in which they are first seen.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wordshard/base/random.h"

namespace wordshard {

using WordId = std::uint32_t;

// Reading a corpus is one lookup for each token, so a string of up to eight bytes is matched from
// its slot alone.
class WordTable {
 public:
  // A new string gets the id size().
  WordId Intern(std::string_view word) {
    const std::uint64_t key = KeyOf(word);
    const Slot& slot = slots_[Probe(word, key)];
    return slot.id != kNone ? slot.id : Insert(word, key);
  }
  // Starts fetching the slot at which a lookup would begin. GCC deletes the call unless it is
  // inlined.
  [[gnu::always_inline]] void Prefetch(std::string_view word) const {
    __builtin_prefetch(&slots_[Home(word.size(), KeyOf(word))]);
  }
  [[nodiscard]] std::optional<WordId> Find(std::string_view word) const {
    const WordId id = slots_[Probe(word, KeyOf(word))].id;
    return id != kNone ? std::optional(id) : std::nullopt;
  }

  // Makes room for this many strings in all.
  void Reserve(std::size_t words);

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  [[nodiscard]] std::string_view operator[](WordId id) const {
    return {letters_.data() + starts_[id], starts_[id + 1] - starts_[id]};
  }

 private:
  static constexpr WordId kNone = ~WordId{0};
  static constexpr std::size_t kKeyBytes = sizeof(std::uint64_t);
  struct Slot {
    std::uint64_t key = 0;
    std::uint32_t length = 0;
    WordId id = kNone;
  };

  template <class Unsigned>
  static std::uint64_t Load(const char* bytes) {
    Unsigned value = 0;
    std::memcpy(&value, bytes, sizeof(value));
    return value;
  }
  // With the length, this identifies a short string. For a long one it is a hash.
  static std::uint64_t KeyOf(std::string_view word) {
    const char* bytes = word.data();
    const std::size_t length = word.size();
    if (length == 0) return 0;
    if (length < 4) {
      return Load<std::uint8_t>(bytes) | Load<std::uint8_t>(bytes + length / 2) << 8 |
             Load<std::uint8_t>(bytes + length - 1) << 16;
    }
    if (length <= kKeyBytes) {
      return Load<std::uint32_t>(bytes) | Load<std::uint32_t>(bytes + length - 4) << 32;
    }
    std::uint64_t key = Load<std::uint64_t>(bytes + length - kKeyBytes);
    for (std::size_t i = 0; i + kKeyBytes < length; i += kKeyBytes) {
      key = Mix(key) + Load<std::uint64_t>(bytes + i);
    }
    return key;
  }
  [[nodiscard]] std::size_t Home(std::size_t length, std::uint64_t key) const {
    return Mix(key + length) & (slots_.size() - 1);
  }
  // The slot that holds `word`, or the empty one where it would go.
  [[nodiscard]] std::size_t Probe(std::string_view word, std::uint64_t key) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t i = Home(word.size(), key);; i = (i + 1) & mask) {
      const Slot& slot = slots_[i];
      if (slot.id == kNone) return i;
      if (slot.key != key || slot.length != word.size()) continue;
      if (word.size() <= kKeyBytes || (*this)[slot.id] == word) return i;
    }
  }
  WordId Insert(std::string_view word, std::uint64_t key);

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::string letters_;
  std::vector<std::size_t> starts_ = {0};
};

}  // namespace wordshard
