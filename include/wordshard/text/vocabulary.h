// Distinct words with their counts, in the order of a model's rows.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "wordshard/store/hdf5_file.h"
#include "wordshard/text/word_table.h"

namespace wordshard {

struct WordCount {
  std::string_view word;
  std::uint64_t count = 0;
};

class Vocabulary {
 public:
  // Adds to a word's count, appending the word if it is new.
  WordId Add(std::string_view word, std::uint64_t count);
  void Reserve(std::size_t words) { words_.Reserve(words); }
  [[gnu::always_inline]] void Prefetch(std::string_view word) const { words_.Prefetch(word); }
  // Of distinct words: most frequent first and ties in byte order, and cut to `max_size` unless
  // that is 0.
  [[nodiscard]] static Vocabulary Ranked(std::span<const std::vector<WordCount>> groups,
                                         std::size_t max_size, int threads);

  [[nodiscard]] std::size_t size() const { return counts_.size(); }
  [[nodiscard]] std::string_view word(WordId id) const { return words_[id]; }
  // Zero for the words of a file that gives no counts.
  [[nodiscard]] const std::vector<std::uint64_t>& counts() const { return counts_; }
  [[nodiscard]] std::optional<WordId> Find(std::string_view word) const {
    return words_.Find(word);
  }
  [[nodiscard]] std::vector<std::string> Words() const;

  // As /words and /counts.
  void Write(Hdf5File& file) const;
  [[nodiscard]] static Vocabulary Read(const Hdf5File& file);
  // Each row's word and count, whatever they are.
  [[nodiscard]] static std::pair<std::vector<std::string>, std::vector<std::uint64_t>> ReadRows(
      const Hdf5File& file);

 private:
  WordTable words_;
  std::vector<std::uint64_t> counts_;
};

}  // namespace wordshard
