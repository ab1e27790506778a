#include "wordshard/text/decoder.h"

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "wordshard/base/error.h"
#include "wordshard/base/progress.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

constexpr std::size_t kBufferBytes = 1 << 16;

UConverter* OpenConverter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  UConverter* converter = ucnv_open(encoding.c_str(), &status);
  if (U_FAILURE(status)) {
    throw Error(
        "--encoding '{}' is not known. Examples are utf-8, latin1, windows-1252, utf-16, "
        "shift_jis and gb18030.",
        encoding);
  }
  return converter;
}

// ICU's own substitution would not count, and gives U+001A for some encodings.
void CountAndReplace(const void* count, UConverterToUnicodeArgs* arguments, const char* /*bytes*/,
                     int32_t /*length*/, UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;
  ++*static_cast<std::uint64_t*>(const_cast<void*>(count));
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(arguments, u"\uFFFD", 1, 0, status);
}

}  // namespace

Decoder::Decoder(const Decoding& decoding, std::string remedy)
    : decoding_(decoding),
      remedy_(std::move(remedy)),
      from_(OpenConverter(decoding.encoding), ucnv_close),
      to_(OpenConverter("utf-8"), ucnv_close) {}

bool Decoder::reads_utf8() const { return ucnv_getType(from_.get()) == UCNV_UTF8; }

// Text that is read in the wrong byte order is mostly valid, and garbage.
void Decoder::CheckByteOrder(ByteStream& source) const {
  const UConverterType type = ucnv_getType(from_.get());
  const bool wide = type == UCNV_UTF32;
  const std::string_view start = source.Peek(wide ? 4 : 2);
  const bool little = start.starts_with("\xFF\xFE");
  const bool big = start.ends_with("\xFE\xFF");
  const bool unmarked = (wide || type == UCNV_UTF16) && !start.empty() && !little && !big;
  const bool contradicted =
      (type == UCNV_UTF16_BigEndian && little) || (type == UCNV_UTF16_LittleEndian && big);
  if (!unmarked && !contradicted) return;
  throw InputError(
      {.file = source.name(),
       .cause = unmarked ? "it has no byte order mark" : "its byte order mark is the other one",
       .remedy = fmt::format("Name the order: --encoding utf-{0}le, as on Windows, or utf-{0}be.",
                             wide ? 32 : 16)});
}

void Decoder::Decode(ByteStream& source, const std::function<void(std::string_view)>& take) {
  CheckByteOrder(source);
  UErrorCode status = U_ZERO_ERROR;
  const bool replace = decoding_.bad_bytes == Decoding::BadBytes::kReplace;
  ucnv_setToUCallBack(from_.get(), replace ? CountAndReplace : UCNV_TO_U_CALLBACK_STOP, &replaced_,
                      nullptr, nullptr, &status);
  std::string input(kBufferBytes, '\0');
  std::string output(kBufferBytes, '\0');
  std::array<UChar, 1024> pivot{};
  UChar* pivot_read = pivot.data();
  UChar* pivot_write = pivot.data();
  bool first = true;
  for (bool last = false; !last;) {
    const char* next = input.data();
    const char* const end = next + source.Read(input);
    last = end != input.data() + input.size();
    do {
      char* written = output.data();
      status = U_ZERO_ERROR;
      ucnv_convertEx(to_.get(), from_.get(), &written, written + output.size(), &next, end,
                     pivot.data(), &pivot_read, &pivot_write, pivot.data() + pivot.size(),
                     static_cast<UBool>(std::exchange(first, false)), static_cast<UBool>(last),
                     &status);
      const std::string_view text(output.data(), written);
      if (text.find('\0') != std::string_view::npos) {
        // --bad-bytes does not replace NUL, which is a valid character.
        const std::string remedy = remedy_ == kCorpusDecodingRemedy
                                       ? "Name the file's encoding with --encoding (utf-16le, for "
                                         "one), or take the NUL bytes out."
                                       : remedy_;
        throw InputError(
            {.file = source.name(),
             .cause = fmt::format("it holds a NUL byte, so it is not {} text", decoding_.encoding),
             .remedy = "It may be UTF-16, or not text at all. " + remedy});
      }
      take(text);
    } while (status == U_BUFFER_OVERFLOW_ERROR);
    if (U_SUCCESS(status)) continue;

    std::array<char, 32> bad{};
    auto bad_length = static_cast<std::int8_t>(bad.size());
    status = U_ZERO_ERROR;
    ucnv_getInvalidChars(from_.get(), bad.data(), &bad_length, &status);
    throw InputError({.file = source.name(),
                      .cause = fmt::format("the byte at offset {} (0x{:02X}) is not valid {}",
                                           source.offset() - (end - next) - bad_length,
                                           static_cast<unsigned char>(bad[0]), decoding_.encoding),
                      .remedy = remedy_});
  }
}

void SayRepairs(std::uint64_t overlong_tokens, std::uint64_t replaced_bytes) {
  if (overlong_tokens > 0) {
    Say(fmt::format("dropped {} tokens longer than {} bytes", overlong_tokens, kMaxWordBytes));
  }
  if (replaced_bytes > 0)
    Say(fmt::format("replaced {} bad byte sequences with U+FFFD", replaced_bytes));
}

std::vector<TextFile> ReadTextFiles(const std::string& path) {
  Decoder decoder({}, "Save the file as UTF-8 text.");
  std::vector<TextFile> files;
  for (ByteSource source(path); source.NextMember();) {
    auto& [name, text] = files.emplace_back(TextFile{source.member().name()});
    if (name.ends_with(".xml)") || name.ends_with("(mimetype)")) {
      throw InputError({.file = path,
                        .cause = "it is a workbook or a document",
                        .remedy = "Save it as CSV or plain text."});
    }
    decoder.Decode(source.member(), [&all = text](std::string_view piece) { all += piece; });
    boost::replace_all(text, "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  }
  if (files.empty()) files.push_back({path});
  return files;
}

std::string ReadTextFile(const std::string& path) {
  std::vector<TextFile> files = ReadTextFiles(path);
  if (files.size() == 1) return std::move(files[0].text);
  throw InputError({.file = path,
                    .cause = "it is an archive of several files",
                    .remedy = "Unpack it, and name the one that you want."});
}

}  // namespace wordshard
