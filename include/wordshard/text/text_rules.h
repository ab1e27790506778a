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

  void Declare(OptionSet& option) {
    option.Choice("tokenize", tokenize, {"whitespace", "words"},
                  "Split at white space, or at Unicode word boundaries, dropping punctuation.");
    option("lowercase", lowercase, "Fold case.");
  }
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
};

}  // namespace wordshard
