#include "wordshard/prepare/corpus_writer.h"

#include <array>
#include <utility>

#include "wordshard/base/parallel.h"

namespace wordshard {
namespace {

constexpr std::size_t kBatchBytesPerThread = 1 << 17;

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

CorpusWriter::CorpusWriter(OutputFile& file, const TextRules& rules, CorpusForm form, int threads)
    : file_(file), form_(form) {
  for (int thread = 0; thread < threads; ++thread) tokenizers_.emplace_back(rules);
}

void CorpusWriter::Add(std::size_t bytes, std::function<std::string()> text) {
  batch_.push_back(std::move(text));
  batch_bytes_ += bytes + sizeof(text);
  if (batch_bytes_ >= kBatchBytesPerThread * tokenizers_.size()) StartBatch();
}

void CorpusWriter::StartBatch() {
  if (writing_.valid()) writing_.get();
  batch_bytes_ = 0;
  writing_ = std::async(std::launch::async,
                        [this, batch = std::exchange(batch_, {})] { WriteBatch(batch); });
}

void CorpusWriter::Finish() {
  StartBatch();
  writing_.get();
  if (tokens_ > 0) file_.Write("\n");
}

std::string CorpusWriter::Clean(std::string_view text, Tokenizer& tokenizer) {
  std::string clean;
  const std::function<void(std::string_view)> append = [&](std::string_view token) {
    if (token.size() > kMaxWordBytes) {
      ++overlong_tokens_;
    } else {
      clean.append(token) += ' ';
    }
  };
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    for (end = begin; end < text.size() && text[end] != '\n' && text[end] != '\r';) ++end;
    tokenizer.Split(text.substr(begin, end - begin), append);
    if (end < text.size()) clean += '\n';
  }
  return clean;
}

void CorpusWriter::WriteBatch(const Batch& batch) {
  std::vector<std::string> cleaned(batch.size());
  // One thread is the reader's.
  const int threads = std::max(1, static_cast<int>(tokenizers_.size()) - 1);
  ParallelFor(threads, batch.size(), [&](std::size_t i, int thread) {
    const std::string text = batch[i]();
    cleaned[i] =
        Clean(form_ == CorpusForm::kText8 ? InText8Letters(text) : text, tokenizers_[thread]);
  });
  std::string joined;
  for (const std::string& text : cleaned) {
    for (const char c : text) {
      if (c == ' ') ++tokens_;
      if (c != ' ' && c != '\n') {
        if (separator_ != '\0') joined += std::exchange(separator_, '\0');
        joined += c;
      } else if (tokens_ > 0) {
        separator_ = c;
      }
    }
  }
  file_.Write(joined);
}

}  // namespace wordshard
