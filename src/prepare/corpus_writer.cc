#include "wordshard/prepare/corpus_writer.h"

#include <array>
#include <utility>

namespace wordshard {
namespace {

constexpr std::size_t kBatchBytes = 1 << 17;

std::string InText8Letters(std::string_view text) {
  static constexpr std::array kDigits = {" zero ", " one ", " two ",   " three ", " four ",
                                         " five ", " six ", " seven ", " eight ", " nine "};
  std::string letters;
  for (const char c : text) {
    if (c >= '0' && c <= '9') {
      letters += kDigits[c - '0'];
    } else {
      letters += IsAsciiLetter(c) ? static_cast<char>(c | 0x20) : ' ';
    }
  }
  return letters;
}

}  // namespace

CorpusWriter::CorpusWriter(OutputFile& file, const TextRules& rules, CorpusForm form,
                           WorkerPool& pool)
    : file_(file), form_(form), cleaning_(pool) {
  for (int thread = 0; thread < pool.threads(); ++thread) tokenizers_.emplace_back(rules);
}

void CorpusWriter::Add(std::size_t bytes, std::function<std::string()> text) {
  batch_.push_back(std::move(text));
  batch_bytes_ += bytes + sizeof(text);
  if (batch_bytes_ >= kBatchBytes) StartBatch();
}

void CorpusWriter::StartBatch() {
  batch_bytes_ = 0;
  cleaning_.Add([this, batch = std::exchange(batch_, {})](int thread) {
    return CleanBatch(batch, tokenizers_[thread]);
  });
  if (cleaning_.full()) Write(cleaning_.Next());
}

void CorpusWriter::Finish() {
  StartBatch();
  while (!cleaning_.empty()) Write(cleaning_.Next());
  if (tokens_ > 0) file_.Write("\n");
}

CorpusWriter::Clean CorpusWriter::CleanBatch(const Batch& batch, Tokenizer& tokenizer) {
  Clean clean;
  const std::function<void(std::string_view)> append = [&](std::string_view token) {
    if (token.size() > kMaxWordBytes) {
      ++overlong_tokens_;
      return;
    }
    if (clean.tokens++ == 0) {
      clean.starts_line = clean.ends_line;
    } else {
      clean.text += clean.ends_line ? '\n' : ' ';
    }
    clean.ends_line = false;
    clean.text += token;
  };
  for (const std::function<std::string()>& source : batch) {
    const std::string text = form_ == CorpusForm::kText8 ? InText8Letters(source()) : source();
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
      for (end = begin; end < text.size() && text[end] != '\n' && text[end] != '\r';) ++end;
      tokenizer.Split(std::string_view(text).substr(begin, end - begin), append);
      if (end < text.size()) clean.ends_line = true;
    }
  }
  return clean;
}

void CorpusWriter::Write(const Clean& clean) {
  if (clean.tokens > 0) {
    if (tokens_ > 0) file_.Write(line_ended_ || clean.starts_line ? "\n" : " ");
    file_.Write(clean.text);
    tokens_ += clean.tokens;
    line_ended_ = false;
  }
  line_ended_ = line_ended_ || clean.ends_line;
}

}  // namespace wordshard
