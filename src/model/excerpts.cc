#include "wordshard/model/excerpts.h"

#include <map>

#include "model/hdf5_words.h"
#include "wordshard/model/queries.h"

namespace wordshard {

struct Excerpts::OpenFile {
  OpenFile(const std::string& path, const LoadOptions& options, Model& model)
      : file(Hdf5File::Open(path)), words(file, options.max_vocab, options.ThreadCount(), model) {
    if (file.Has("subwords")) index = BucketIndex::Read(file);
    // Reading a lone row takes as long as this many in a run.
    constexpr std::size_t kRowsForARead = 64;
    reads_left = std::int64_t(model.vocabulary.size() + (index ? index->buckets.size() : 0)) /
                 std::int64_t{kRowsForARead};
  }

  Hdf5File file;
  Hdf5Words words;
  std::optional<BucketIndex> index;
  std::int64_t reads_left;
};

Excerpts::Excerpts(const std::string& path, const LoadOptions& options) {
  if (!Hdf5File::IsHdf5(path)) {
    whole_ = options.Load(path);
    return;
  }
  file_ = std::make_unique<OpenFile>(path, options, whole_);
  for (const std::string& note : whole_.notes) Say(note);
}

Excerpts::~Excerpts() = default;

const Model& Excerpts::For(std::span<const std::string> words) {
  if (!file_) return whole_;
  excerpt_ = {.settings = whole_.settings};
  std::vector<WordId> kept;
  const auto keep = [&](std::string_view word) {
    const auto id = whole_.Find(word);
    if (id && excerpt_.vocabulary.Add(whole_.vocabulary.word(*id), 0) == kept.size()) {
      kept.push_back(*id);
    }
    return id.has_value();
  };
  std::map<std::uint32_t, std::uint32_t> rows_by_bucket;
  for (const std::string& word : words) {
    if (keep(word)) continue;
    keep(SuggestedForm(word));
    if (!file_->index) continue;
    for (const std::uint32_t bucket : file_->index->rule.BucketsOf(whole_.Spelling(word))) {
      if (const auto row = file_->index->RowOf(bucket)) rows_by_bucket[bucket] = *row;
    }
  }

  file_->reads_left -= std::ssize(kept) + std::ssize(rows_by_bucket);
  if (file_->reads_left < 0) {
    file_->words.ReadMatrices(ModelParts::kSubwords, whole_);
    file_.reset();
    return whole_;
  }
  excerpt_.vectors = file_->words.Read("vectors", kept);
  if (!file_->index) return excerpt_;
  BucketIndex index{file_->index->rule};
  std::vector<std::uint32_t> rows;
  for (const auto& [bucket, row] : rows_by_bucket) {
    index.buckets.push_back(bucket);
    rows.push_back(row);
  }
  excerpt_.subwords = {std::move(index), file_->words.ReadAnyRows(Subwords::kVectorsName, rows)};
  return excerpt_;
}

}  // namespace wordshard
