// Decides which of a file's words a model keeps, so that one odd word does not block the rest.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordshard/model/model.h"

namespace wordshard {

class WordSieve {
 public:
  // `max_words` is 0 for no limit.
  explicit WordSieve(std::size_t max_words) : max_words_(max_words) {}

  // Passes over a word that is not UTF-8, is blank, has come before or is past the limit, and then
  // returns false.
  bool Add(std::string_view word, std::uint64_t count);
  // All of a file's words, which is faster than one at a time.
  void AddAll(std::span<const std::string> words, std::span<const std::uint64_t> counts);
  [[nodiscard]] bool full() const { return max_words_ > 0 && vocabulary_.size() == max_words_; }
  [[nodiscard]] std::size_t rows() const { return kept_.size(); }
  [[nodiscard]] bool kept(std::size_t row) const { return kept_[row]; }
  // Gives the model its vocabulary, and a note for each kind of word that it lacks. Throws if no
  // word is left.
  void Finish(Model& model, const std::string& file);

 private:
  struct Skipped {
    const char* kind;
    std::size_t count = 0;
    std::string first;
  };
  std::size_t max_words_;
  Vocabulary vocabulary_;
  std::vector<bool> kept_;
  std::array<Skipped, 3> skipped_ = {{{"not UTF-8"}, {"blank"}, {"listed before"}}};
};

}  // namespace wordshard
