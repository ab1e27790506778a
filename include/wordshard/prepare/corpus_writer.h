// Writes text as a clean corpus: tokens with one space between them, and no empty line.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "wordshard/text/ordered_work.h"
#include "wordshard/text/output_file.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {

// text8 is one line of the letters a to z, with digits spelt out.
enum class CorpusForm { kLines, kText8 };

// Cleans each batch of text on other threads while the caller reads the next.
class CorpusWriter {
 public:
  CorpusWriter(OutputFile& file, const TextRules& rules, CorpusForm form, WorkerPool& pool);

  // `text` gives valid UTF-8 that ends between tokens, and is called later, on any thread. `bytes`
  // is about how much it holds meanwhile.
  void Add(std::size_t bytes, std::function<std::string()> text);
  void Finish();

  // After Finish.
  [[nodiscard]] std::uint64_t tokens() const { return tokens_; }
  [[nodiscard]] std::uint64_t overlong_tokens() const { return overlong_tokens_; }

 private:
  using Batch = std::vector<std::function<std::string()>>;
  // Tokens with a space or a line end between them.
  struct Clean {
    std::string text;
    std::uint64_t tokens = 0;
    bool starts_line = false;
    bool ends_line = false;
  };
  void StartBatch();
  [[nodiscard]] Clean CleanBatch(const Batch& batch, Tokenizer& tokenizer);
  void Write(const Clean& clean);

  OutputFile& file_;
  CorpusForm form_;
  std::vector<Tokenizer> tokenizers_;  // By thread.
  Batch batch_;
  std::size_t batch_bytes_ = 0;
  bool line_ended_ = false;
  std::uint64_t tokens_ = 0;
  std::atomic<std::uint64_t> overlong_tokens_ = 0;
  OrderedWork<Clean> cleaning_;  // Last, so that destruction waits for it first.
};

}  // namespace wordshard
