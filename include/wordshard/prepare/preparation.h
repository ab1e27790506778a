// From users' files to a clean corpus.
#pragma once

#include <span>
#include <string>

#include "wordshard/prepare/corpus_writer.h"
#include "wordshard/text/text_rules.h"

namespace wordshard {

struct PrepareOptions {
  enum class Source { kText, kWikipedia, kJsonLines };
  Source source = Source::kText;
  std::string field = "text";
  CorpusForm form = CorpusForm::kLines;
  TextRules rules;
  Decoding decoding;
  int phrase_passes = 0;
  double phrase_threshold = 100;
  std::int64_t min_count = 5;

  void Declare(OptionSet& option) {
    option.Choice("from", source, {"text", "wikipedia", "jsonl"},
                  "Plain text, a MediaWiki XML dump, or JSON Lines.");
    option("field", field, "NAME", "The field of JSON Lines that holds the text.");
    option.Choice("form", form, {"lines", "text8"},
                  "text8 is one line of the letters a to z, with digits spelt out.");
    option.Section("Text");
    rules.Declare(option);
    decoding.Declare(option);
    option.Section("Phrases");
    option("phrases", phrase_passes, {0, 10},
           "Passes that join pairs such as new_york. Two reach four words.");
    option("phrase-threshold", phrase_threshold, {0, 1e12},
           "Join the pairs that score above this.");
    option("min-count", min_count, {1, 1'000'000'000}, "Join only pairs more frequent than this.");
  }
};

// Says what it kept and dropped on standard error.
void PrepareCorpus(std::span<const std::string> paths, const PrepareOptions& options, int threads,
                   const std::string& output);

}  // namespace wordshard
