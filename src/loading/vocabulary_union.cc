#include "loading/vocabulary_union.h"

#include <algorithm>
#include <numeric>

#include "wordshard/comm/objects.h"

namespace wordshard {
namespace {

constexpr std::size_t kFewestBuckets = 256;  // Small tables stay in the cache.

struct PackedCounts {
  std::string words;  // Each ends in NUL, which no text holds.
  std::vector<std::uint64_t> counts;

  void Add(std::string_view word, std::uint64_t count) {
    words.append(word) += '\0';
    counts.push_back(count);
  }
  [[nodiscard]] std::vector<WordCount> Unpacked() const {
    std::vector<WordCount> entries;
    entries.reserve(counts.size());
    const char* next = words.data();
    for (const std::uint64_t count : counts) {
      entries.push_back({next, count});
      next += entries.back().word.size() + 1;
    }
    return entries;
  }
  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& words& counts;
  }
};

using Parcel = std::vector<PackedCounts>;  // By bucket.

// Empty, and so not sent, if it has no words.
std::string MessageOf(const Parcel& parcel) {
  const auto empty = [](const PackedCounts& bucket) { return bucket.counts.empty(); };
  return std::ranges::all_of(parcel, empty) ? "" : Serialize(parcel);
}

// Collective. Gives the parcels that came, one after another.
Parcel Exchange(const Job& job, std::vector<std::string> messages) {
  messages = job.world().Exchange(std::move(messages));
  std::vector<Parcel> parcels(messages.size());
  ParallelFor(job.threads(), messages.size(), [&](std::size_t rank, int /*thread*/) {
    if (!messages[rank].empty()) parcels[rank] = Deserialize<Parcel>(std::move(messages[rank]));
  });
  Parcel all;
  for (Parcel& parcel : parcels) std::ranges::move(parcel, std::back_inserter(all));
  return all;
}

// Every rank owns as many, one after another.
std::size_t BucketCount(const Job& job) {
  const std::size_t least = std::max<std::size_t>(kFewestBuckets, job.total_threads());
  return DivideRoundingUp(least, job.world().size()) * job.world().size();
}

}  // namespace

VocabularyUnion::VocabularyUnion(const Job& job,
                                 std::vector<std::unique_ptr<TokenScanner>> scanners)
    : job_(job), buckets_(BucketCount(job)), scanners_(scanners.size()) {
  ParallelFor(job.threads(), scanners.size(), [&](std::size_t i, int /*thread*/) {
    const WordTable& words = scanners[i]->words();
    Sorted& sorted = scanners_[i];
    sorted.starts.resize(buckets_.size() + 1);
    std::vector<WordId> bucket_of(words.size());
    for (WordId id = 0; id < words.size(); ++id) {
      bucket_of[id] = static_cast<WordId>((StableHash(words[id]) >> 32) * buckets_.size() >> 32);
      ++sorted.starts[bucket_of[id]];
    }
    std::partial_sum(sorted.starts.begin(), sorted.starts.end(), sorted.starts.begin());
    sorted.ids.resize(words.size());
    for (auto id = static_cast<WordId>(words.size()); id-- > 0;)
      sorted.ids[--sorted.starts[bucket_of[id]]] = id;
    sorted.bucket_ids = std::move(bucket_of);
  });
  ParallelFor(job.threads(), buckets_.size(), [&](std::size_t bucket, int /*thread*/) {
    Vocabulary sum;
    std::vector<WordCount> entries;
    for (std::size_t i = 0; i < scanners.size(); ++i) {
      Sorted& sorted = scanners_[i];
      // Gathered first, so that the visits to memory overlap.
      entries.clear();
      for (std::size_t at = sorted.starts[bucket]; at < sorted.starts[bucket + 1]; ++at) {
        const WordId id = sorted.ids[at];
        entries.push_back({scanners[i]->words()[id], scanners[i]->counts()[id]});
        __builtin_prefetch(entries.back().word.data());
      }
      std::size_t at = sorted.starts[bucket];
      for (const auto& [word, count] : entries) sorted.bucket_ids[at++] = sum.Add(word, count);
    }
    buckets_[bucket] = std::move(sum);
  });
  ParallelFor(job.threads(), scanners.size(),
              [&](std::size_t i, int /*thread*/) { scanners[i].reset(); });
}

std::vector<Vocabulary> VocabularyUnion::SumOwnedBuckets() const {
  const std::size_t ranks = job_.world().size();
  const std::size_t each = buckets_.size() / ranks;
  std::vector<Parcel> parcels(ranks, Parcel(each));
  ParallelFor(job_.threads(), buckets_.size(), [&](std::size_t bucket, int /*thread*/) {
    const Vocabulary& words = buckets_[bucket];
    PackedCounts packed;
    for (WordId id = 0; id < words.size(); ++id) packed.Add(words.word(id), words.counts()[id]);
    parcels[bucket / each][bucket % each] = std::move(packed);
  });
  std::vector<std::string> messages(ranks);
  ParallelFor(job_.threads(), ranks, [&](std::size_t rank, int /*thread*/) {
    messages[rank] = MessageOf(std::exchange(parcels[rank], {}));
  });
  const Parcel received = Exchange(job_, std::move(messages));
  std::vector<Vocabulary> owned(each);
  ParallelFor(job_.threads(), each, [&](std::size_t bucket, int /*thread*/) {
    Vocabulary sum;
    for (std::size_t i = bucket; i < received.size(); i += each) {
      for (const auto& [word, count] : received[i].Unpacked()) sum.Add(word, count);
    }
    owned[bucket] = std::move(sum);
  });
  return owned;
}

VocabularyUnion::Found VocabularyUnion::Unite(const TextOptions& options, const WordTable* listed,
                                              const Vocabulary* known) const {
  const Communicator& world = job_.world();
  const std::vector<Vocabulary> summed =
      world.size() > 1 ? SumOwnedBuckets() : std::vector<Vocabulary>();
  const std::vector<Vocabulary>& owned = world.size() > 1 ? summed : buckets_;
  Parcel frequent(owned.size());
  std::vector<std::uint64_t> tokens(owned.size());
  std::vector<std::uint64_t> highest(owned.size());
  ParallelFor(job_.threads(), owned.size(), [&](std::size_t bucket, int /*thread*/) {
    const Vocabulary& words = owned[bucket];
    PackedCounts packed;
    for (WordId id = 0; id < words.size(); ++id) {
      const std::uint64_t count = words.counts()[id];
      const bool wanted = listed != nullptr
                              ? listed->Find(words.word(id)).has_value()
                              : count >= static_cast<std::uint64_t>(options.min_count);
      if (wanted || (known != nullptr && known->Find(words.word(id)))) {
        packed.Add(words.word(id), count);
      }
    }
    frequent[bucket] = std::move(packed);
    tokens[bucket] = std::reduce(words.counts().begin(), words.counts().end());
    if (words.size() > 0) highest[bucket] = std::ranges::max(words.counts());
  });
  if (world.size() > 1) frequent = Exchange(job_, std::vector(world.size(), MessageOf(frequent)));

  std::vector<std::vector<WordCount>> groups(frequent.size());
  ParallelFor(job_.threads(), groups.size(),
              [&](std::size_t i, int /*thread*/) { groups[i] = frequent[i].Unpacked(); });
  std::uint64_t distinct = 0;
  for (const Vocabulary& words : owned) distinct += words.size();
  return {Vocabulary::Ranked(groups, options.max_vocab, job_.threads()),
          world.Allreduce(std::reduce(tokens.begin(), tokens.end()), Reduction::kSum),
          world.Allreduce(distinct, Reduction::kSum),
          world.Allreduce(std::ranges::max(highest), Reduction::kMax)};
}

std::vector<std::vector<WordId>> VocabularyUnion::NewIds(const Corpus& corpus) && {
  std::vector<std::vector<WordId>> by_bucket(buckets_.size());
  ParallelFor(job_.threads(), buckets_.size(), [&](std::size_t bucket, int /*thread*/) {
    const Vocabulary words = std::move(buckets_[bucket]);
    by_bucket[bucket].resize(words.size());
    for (WordId id = 0; id < words.size(); ++id) {
      // A starting model's word stays in the vocabulary even if --max-vocab drops it from the text.
      const std::optional<WordId> found = corpus.vocabulary.Find(words.word(id));
      by_bucket[bucket][id] = found && corpus.occurrences[*found] > 0 ? *found : kDropped;
    }
  });
  std::vector<std::vector<WordId>> new_ids(scanners_.size());
  ParallelFor(job_.threads(), scanners_.size(), [&](std::size_t i, int /*thread*/) {
    const Sorted sorted = std::move(scanners_[i]);
    new_ids[i].resize(sorted.ids.size());
    for (std::size_t bucket = 0; bucket < by_bucket.size(); ++bucket) {
      for (std::size_t at = sorted.starts[bucket]; at < sorted.starts[bucket + 1]; ++at) {
        new_ids[i][sorted.ids[at]] = by_bucket[bucket][sorted.bucket_ids[at]];
      }
    }
  });
  return new_ids;
}

Vocabulary Joined(const Vocabulary& a, const Vocabulary& b, int threads) {
  std::vector<std::vector<WordCount>> groups(kFewestBuckets);
  ParallelFor(threads, groups.size(), [&](std::size_t i, int /*thread*/) {
    std::vector<WordCount> group;
    const Interval of_a = EvenShare(a.size(), i, groups.size());
    for (auto id = static_cast<WordId>(of_a.begin); id < of_a.end; ++id) {
      const std::optional<WordId> other = b.Find(a.word(id));
      group.push_back({a.word(id), a.counts()[id] + (other ? b.counts()[*other] : 0)});
    }
    const Interval of_b = EvenShare(b.size(), i, groups.size());
    for (auto id = static_cast<WordId>(of_b.begin); id < of_b.end; ++id) {
      if (!a.Find(b.word(id))) group.push_back({b.word(id), b.counts()[id]});
    }
    groups[i] = std::move(group);
  });
  return Vocabulary::Ranked(groups, 0, threads);
}

}  // namespace wordshard
