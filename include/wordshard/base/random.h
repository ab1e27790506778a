// Random streams named by their purpose, so that no result depends on who draws or in what order.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>

namespace wordshard {

// SplitMix64's finaliser: a bijection in which every input bit moves every output bit.
[[nodiscard]] constexpr std::uint64_t Mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

// Stored checksums are built on this, so it must never change.
[[nodiscard]] constexpr std::uint64_t StableHash(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return Mix(hash);
}

class Rng {
 public:
  // For example Rng({seed, StableHash("negatives"), epoch, run}).
  explicit Rng(std::initializer_list<std::uint64_t> keys) {
    for (const std::uint64_t key : keys) state_ = Mix(state_ + kStep + key);
  }

  std::uint64_t Next() { return Mix(state_ += kStep); }
  // Uniform in [0, bound).
  std::uint32_t Below(std::uint32_t bound) {
    return static_cast<std::uint32_t>(((Next() >> 32) * bound) >> 32);
  }
  // Uniform in [-radius, radius).
  float Around(float radius) { return (static_cast<float>(Next() >> 40) * 0x1p-23F - 1) * radius; }

 private:
  static constexpr std::uint64_t kStep = 0x9E3779B97F4A7C15;
  std::uint64_t state_ = 0;
};

// Not std::shuffle, whose order differs between standard libraries.
template <class Element>
void Shuffle(std::span<Element> elements, Rng& rng) {
  for (auto left = static_cast<std::uint32_t>(elements.size()); left > 1; --left) {
    std::swap(elements[left - 1], elements[rng.Below(left)]);
  }
}

}  // namespace wordshard
