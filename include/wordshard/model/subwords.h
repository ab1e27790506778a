// Character n-grams, cut and hashed as fastText does, and their vectors.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "wordshard/base/matrix.h"
#include "wordshard/store/hdf5_file.h"

namespace wordshard {

// FNV-1a, but with each byte sign-extended.
[[nodiscard]] std::uint32_t NgramHash(std::string_view bytes);

struct NgramRule {
  int shortest = 0;
  int longest = 0;
  std::int64_t buckets = 0;

  // Of each n-gram of "<word>", by start and then by length. Repeats stay.
  [[nodiscard]] std::vector<std::uint32_t> BucketsOf(std::string_view word) const;
  bool operator==(const NgramRule&) const = default;
};

// Which buckets have a row. Every other bucket holds zeros.
struct BucketIndex {
  NgramRule rule;
  std::vector<std::uint32_t> buckets;  // Ascending; row i belongs to buckets[i].

  [[nodiscard]] std::optional<std::uint32_t> RowOf(std::uint32_t bucket) const;
  // All of the group /subwords but its matrix, Subwords::kVectorsName.
  void Write(Hdf5File& file) const;
  [[nodiscard]] static BucketIndex Read(const Hdf5File& file);
};

struct Subwords {
  BucketIndex index;
  Matrix vectors;

  // Sets `vector`, a row of a Matrix, to the mean of the word's n-grams and of its own row, if it
  // has one. Returns how many of those n-grams have a row.
  std::size_t Compose(std::string_view word, std::span<const float> own_row,
                      std::span<float> vector) const;

  // As the group /subwords.
  static constexpr const char* kVectorsName = "subwords/vectors";
  void Write(Hdf5File& file) const;
};

}  // namespace wordshard
