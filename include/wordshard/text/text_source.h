// Text that a caller supplies, in place of files.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace wordshard {

// Takes UTF-8 without NUL, and throws an Error that names the line for anything else.
class TextBatch {
 public:
  struct Passage {
    // Then each token ends in NUL, and an empty one ends a line.
    bool ready_tokens = false;
    std::string bytes;
  };

  // Read as a line of a file is. It may have its line end, or hold several lines.
  void AddLine(std::string_view text);
  // Never split, and respelt only if lower case is asked for. An empty one is passed over.
  void AddToken(std::string_view token);
  // After a line's tokens, which may run on over several batches.
  void EndLine();
  [[nodiscard]] bool full() const;

  // Leaves the batch empty.
  [[nodiscard]] std::vector<Passage> Take();

 private:
  void Add(bool ready_tokens, std::string_view text, char end);

  std::vector<Passage> passages_;
  std::size_t bytes_ = 0;
  std::uint64_t line_ = 1;
};

// Adds to the batch until that is full, or for less long. Returns false if no more will come.
using TextSource = std::function<bool(TextBatch&)>;

}  // namespace wordshard
