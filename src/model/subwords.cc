#include "wordshard/model/subwords.h"

#include <algorithm>
#include <functional>
#include <string>

#include "wordshard/base/error.h"
#include "wordshard/kernels/rows.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {

std::uint32_t NgramHash(std::string_view bytes) {
  std::uint32_t hash = 2166136261;
  for (const char byte : bytes) {
    hash = (hash ^ static_cast<std::uint32_t>(static_cast<std::int8_t>(byte))) * 16777619;
  }
  return hash;
}

std::vector<std::uint32_t> NgramRule::BucketsOf(std::string_view word) const {
  const std::string wrapped = '<' + std::string(word) + '>';
  std::vector<std::uint32_t> found;
  for (std::size_t start = 0; start < wrapped.size(); ++start) {
    if (IsUtf8Continuation(wrapped[start])) continue;
    std::size_t end = start;
    for (int length = 1; length <= longest && end < wrapped.size(); ++length) {
      for (++end; end < wrapped.size() && IsUtf8Continuation(wrapped[end]);) ++end;
      const bool lone_bracket = length == 1 && (start == 0 || end == wrapped.size());
      if (length < shortest || lone_bracket) continue;
      const std::uint32_t hash = NgramHash(std::string_view(wrapped).substr(start, end - start));
      found.push_back(static_cast<std::uint32_t>(hash % buckets));
    }
  }
  return found;
}

std::optional<std::uint32_t> BucketIndex::RowOf(std::uint32_t bucket) const {
  const auto found = std::ranges::lower_bound(buckets, bucket);
  if (found == buckets.end() || *found != bucket) return std::nullopt;
  return found - buckets.begin();
}

void BucketIndex::Write(Hdf5File& file) const {
  file.WriteArray("subwords/buckets", buckets);
  file.WriteAttributes({{"min_ngram", std::int64_t{rule.shortest}},
                        {"max_ngram", std::int64_t{rule.longest}},
                        {"buckets", rule.buckets}},
                       "subwords");
}

std::size_t Subwords::Compose(std::string_view word, std::span<const float> own_row,
                              std::span<float> vector) const {
  const std::vector<std::uint32_t> buckets = index.rule.BucketsOf(word);
  const float share = 1 / static_cast<float>(buckets.size() + (own_row.empty() ? 0 : 1));
  const std::size_t width = PaddedWidth(vector.size());
  std::ranges::fill(vector, 0);
  if (!own_row.empty()) AddScaledRow(share, own_row.data(), vector.data(), width);
  std::size_t stored = 0;
  for (const std::uint32_t bucket : buckets) {
    const auto row = index.RowOf(bucket);
    if (!row) continue;
    AddScaledRow(share, vectors.row(*row).data(), vector.data(), width);
    ++stored;
  }
  return stored;
}

void Subwords::Write(Hdf5File& file) const {
  index.Write(file);
  file.WriteMatrix(kVectorsName, vectors.view());
}

BucketIndex BucketIndex::Read(const Hdf5File& file) {
  BucketIndex index{{static_cast<int>(file.WholeAttribute("min_ngram", "subwords")),
                     static_cast<int>(file.WholeAttribute("max_ngram", "subwords")),
                     file.WholeAttribute("buckets", "subwords")},
                    file.ReadArray<std::uint32_t>("subwords/buckets")};
  const auto& [rule, buckets] = index;
  const std::vector<std::uint64_t> shape = file.Shape(Subwords::kVectorsName);
  if (rule.buckets < 1 || shape.empty() || buckets.size() != shape[0] ||
      std::ranges::adjacent_find(buckets, std::greater_equal()) != buckets.end() ||
      (!buckets.empty() && buckets.back() >= rule.buckets)) {
    throw InputError({.file = file.path(), .cause = "the parts of /subwords do not fit together"});
  }
  return index;
}

}  // namespace wordshard
