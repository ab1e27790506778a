#include "wordshard/text/decoder.h"

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>

#include <array>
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

void Decoder::Decode(ByteSource& source, const std::function<void(std::string_view)>& take) {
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
        throw InputError(
            {.file = source.name(),
             .cause = fmt::format("it holds a NUL byte, so it is not {} text", decoding_.encoding),
             .remedy = "It may be UTF-16, or not text at all. " + remedy_});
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

std::string ReadTextFile(const std::string& path) {
  ByteSource source(path);
  Decoder decoder({}, "Save the file as UTF-8 text.");
  std::string text;
  bool after_return = false;
  const auto append = [&](std::string_view piece) {
    for (const char c : piece) {
      if (c != '\n' || !after_return) text += c == '\r' ? '\n' : c;
      after_return = c == '\r';
    }
  };
  if (!source.NextMember()) return text;
  decoder.Decode(source, append);
  if (source.NextMember()) {
    throw InputError({.file = path,
                      .cause = "it is an archive of several files, or a workbook",
                      .remedy = "Unpack it, or save the sheet as CSV."});
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

}  // namespace wordshard
