// Turns a file's bytes into valid UTF-8.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "wordshard/text/input_files.h"
#include "wordshard/text/text_rules.h"

struct UConverter;

namespace wordshard {

inline constexpr const char* kCorpusDecodingRemedy =
    "Name the file's encoding with --encoding (latin1, for one), or use --bad-bytes replace.";

class Decoder {
 public:
  // `remedy` ends the message about a bad byte. Throws for an unknown encoding.
  Decoder(const Decoding& decoding, std::string remedy);

  [[nodiscard]] bool reads_utf8() const;
  [[nodiscard]] std::uint64_t replaced() const { return replaced_; }

  // Passes on the text of the source, in pieces that may end inside a character.
  void Decode(ByteStream& source, const std::function<void(std::string_view)>& take);

 private:
  void CheckByteOrder(ByteStream& source) const;

  using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;
  Decoding decoding_;
  std::string remedy_;
  Converter from_;
  Converter to_;
  std::uint64_t replaced_ = 0;
};

// Tells the user what reading a corpus dropped or replaced, if anything.
void SayRepairs(std::uint64_t overlong_tokens, std::uint64_t replaced_bytes);

// A small UTF-8 file's text, unpacked, without a byte order mark, and with every line end as LF.
[[nodiscard]] std::string ReadTextFile(const std::string& path);

struct TextFile {
  std::string name;
  std::string text;
};
// The same, for each file within an archive too.
[[nodiscard]] std::vector<TextFile> ReadTextFiles(const std::string& path);

}  // namespace wordshard
