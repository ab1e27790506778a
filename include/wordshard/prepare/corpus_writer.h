// Writes text as a clean corpus: tokens with one space between them, and no empty line.
#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include "wordshard/text/output_file.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {

// text8 is one line of the letters a to z, with digits spelt out.
enum class CorpusForm { kLines, kText8 };

// Cleans each batch of text on other threads while the caller reads the next.
class CorpusWriter {
 public:
  CorpusWriter(OutputFile& file, const TextRules& rules, CorpusForm form, int threads);

  // `text` gives valid UTF-8 that ends between tokens, and is called later, on any thread. `bytes`
  // is about how much it holds meanwhile.
  void Add(std::size_t bytes, std::function<std::string()> text);
  void Finish();

  // After Finish.
  [[nodiscard]] std::uint64_t tokens() const { return tokens_; }
  [[nodiscard]] std::uint64_t overlong_tokens() const { return overlong_tokens_; }

 private:
  using Batch = std::vector<std::function<std::string()>>;
  void StartBatch();
  void WriteBatch(const Batch& batch);
  // Each token is followed by a space, and each line by a line end.
  [[nodiscard]] std::string Clean(std::string_view text, Tokenizer& tokenizer);

  OutputFile& file_;
  CorpusForm form_;
  std::vector<Tokenizer> tokenizers_;  // By thread.
  Batch batch_;
  std::size_t batch_bytes_ = 0;
  char separator_ = '\0';  // To write before the next token.
  std::uint64_t tokens_ = 0;
  std::atomic<std::uint64_t> overlong_tokens_ = 0;
  std::future<void> writing_;  // Last, so that destruction waits for it first.
};

}  // namespace wordshard
