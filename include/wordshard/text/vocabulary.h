// Distinct words with their counts, in the order of a model's rows.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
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
  // Gives each row's word and count, whatever they are.
  static void ReadEach(const Hdf5File& file,
                       const std::function<void(std::string_view, std::uint64_t)>& take);

 private:
  WordTable words_;
  std::vector<std::uint64_t> counts_;
};

}  // namespace wordshard
