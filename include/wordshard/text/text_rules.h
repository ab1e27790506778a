// How bytes become words. A model records these rules, so that queries can follow them.
#pragma once

#include <cstdint>
#include <string>

#include "wordshard/base/options.h"

namespace wordshard {

struct Decoding {
  enum class BadBytes { kStop, kReplace };

  std::string encoding = "utf-8";
  BadBytes bad_bytes = BadBytes::kStop;

  void Declare(OptionSet& option) {
    option("encoding", encoding, "NAME", "The text's encoding, such as latin1, utf-16 or gb18030.");
    option.Choice("bad-bytes", bad_bytes, {"stop", "replace"},
                  "What to do at bytes that the encoding does not allow. Replacing gives U+FFFD.");
  }
};

struct TextRules {
  enum class Tokenize { kWhitespace, kWords };

  Tokenize tokenize = Tokenize::kWhitespace;
  bool lowercase = false;
  std::string language;
  bool paragraphs = false;
  std::string keep_words;  // The paths of two lists,
  std::string stop_words;
  std::string kept;  // and their words, one on each line.
  std::string stopped;
  // Files of version 0.1.1 have edition 1: case is folded, and ICU's boundaries are not tailored.
  std::int64_t edition = 2;

  void Declare(OptionSet& option) {
    option.Choice("tokenize", tokenize, {"whitespace", "words"},
                  "Split at white space, or at Unicode word boundaries, dropping punctuation.");
    option("lowercase", lowercase, "Write every word in lower case.");
    option("language", language, "CODE",
           "Follow this language's rules for case and words, such as tr or fr.");
    option("paragraphs", paragraphs, "Only an empty line ends a context. For wrapped text.");
    option("keep-words", keep_words, "FILE", "Words that --tokenize words must not cut up.");
    option("stop-words", stop_words, "FILE", "Words to drop from the text.");
  }

  // Call once the options are parsed. Checks the language, and reads the two lists.
  void Resolve();

  // As a file's attributes. Rules that came after 0.1.1 appear only where they are in use, so
  // that the same text keeps the same identity.
  [[nodiscard]] Settings Record() const;
  [[nodiscard]] static TextRules In(const Settings& recorded);
  // Only the rules that spell a single word, which are quick to copy.
  [[nodiscard]] static TextRules SpellingIn(const Settings& recorded);

  // Takes the rules of the model at `path`, if it records any. Throws if an option contradicts
  // them.
  void FollowModel(const OptionSet& parsed, const Settings& recorded, const std::string& path);
  // If earlier work records these same options, takes its edition, so that the work can go on.
  bool FollowEdition(const Settings& recorded);
};

struct TextOptions {
  Decoding decoding;
  TextRules rules;
  std::int64_t min_count = 5;
  std::int64_t max_vocab = 0;
  std::string word_list;

  void Declare(OptionSet& option) {
    rules.Declare(option);
    decoding.Declare(option);
    option("min-count", min_count, {1, 1'000'000'000}, "Leave out words that are rarer than this.");
    option("max-vocab", max_vocab, {0, 2'000'000'000},
           "Keep only this many of the most frequent words; 0 keeps all.");
    option("word-list", word_list, "FILE",
           "Keep only the words in this file, however rare they are.");
  }

  [[nodiscard]] std::uint64_t FewestOccurrences() const {
    return word_list.empty() ? static_cast<std::uint64_t>(min_count) : 1;
  }
  [[nodiscard]] Settings Record() const;
  // Throws if an option contradicts how the counts at `path` were made.
  void CheckAgainstCounts(const OptionSet& parsed, const Settings& recorded,
                          const std::string& path) const;
};

}  // namespace wordshard
