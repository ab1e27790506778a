#include "wordshard/text/vocabulary.h"

#include <algorithm>

#include "wordshard/base/error.h"

namespace wordshard {

WordId Vocabulary::Add(std::string_view word, std::uint64_t count) {
  const WordId id = words_.Intern(word);
  if (id == counts_.size()) counts_.push_back(0);
  counts_[id] += count;
  return id;
}

Vocabulary Vocabulary::Ranked(std::uint64_t min_count, std::size_t max_size) const {
  std::vector<WordId> kept;
  for (WordId id = 0; id < size(); ++id) {
    if (counts_[id] >= min_count) kept.push_back(id);
  }
  std::ranges::sort(kept, [&](WordId a, WordId b) {
    return counts_[a] != counts_[b] ? counts_[a] > counts_[b] : word(a) < word(b);
  });
  if (max_size > 0 && kept.size() > max_size) kept.resize(max_size);
  Vocabulary ranked;
  for (const WordId id : kept) ranked.Add(word(id), counts_[id]);
  return ranked;
}

std::vector<std::string> Vocabulary::Words() const {
  std::vector<std::string> words;
  words.reserve(size());
  for (WordId id = 0; id < size(); ++id) words.emplace_back(word(id));
  return words;
}

void Vocabulary::Write(Hdf5File& file) const {
  file.WriteStrings("words", Words());
  file.WriteArray("counts", counts_);
}

void Vocabulary::ReadEach(const Hdf5File& file,
                          const std::function<void(std::string_view, std::uint64_t)>& take) {
  const std::vector<std::string> words = file.ReadStrings("words");
  const auto counts = file.Has("counts") ? file.ReadArray<std::uint64_t>("counts")
                                         : std::vector<std::uint64_t>(words.size());
  if (counts.size() != words.size()) {
    throw InputError(
        {.file = file.path(),
         .cause = fmt::format("it has {} words but {} counts", words.size(), counts.size())});
  }
  for (std::size_t row = 0; row < words.size(); ++row) take(words[row], counts[row]);
}

Vocabulary Vocabulary::Read(const Hdf5File& file) {
  Vocabulary vocabulary;
  ReadEach(file, [&](std::string_view word, std::uint64_t count) {
    const std::size_t row = vocabulary.size();
    if (const WordId first = vocabulary.Add(word, count); first != row) {
      throw InputError(
          {.file = file.path(),
           .cause = fmt::format("the word '{}' is in rows {} and {} of /words", word, first, row)});
    }
  });
  return vocabulary;
}

}  // namespace wordshard
