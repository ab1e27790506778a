// Each format's own library, since libarchive takes a damaged later member for the end of the file.
#define ZLIB_CONST
#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <functional>

#include "text/unpacking.h"

namespace wordshard {
namespace {

struct Step {
  std::size_t taken = 0;
  std::size_t given = 0;
  bool ended = false;
  const char* fault = nullptr;
};

// Decodes one member of a file, a step at each call.
using Codec = std::function<Step(std::string_view input, std::span<char> output)>;

template <class Stream, class End>
std::shared_ptr<Stream> NewStream(End end) {
  return std::shared_ptr<Stream>(new Stream{}, [end](Stream* stream) {
    end(stream);
    delete stream;
  });
}

// zlib, libbz2 and liblzma name their fields alike.
template <class Stream>
void Point(Stream& stream, std::string_view input, std::span<char> output) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(input.data()));
  stream.avail_in = static_cast<unsigned>(input.size());
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(output.data());
  stream.avail_out = static_cast<unsigned>(output.size());
}

template <class Stream>
Codec StreamCodec(std::shared_ptr<Stream> stream, Step (*decode)(Stream&)) {
  return [stream, decode](std::string_view input, std::span<char> output) {
    Point(*stream, input, output);
    Step step = decode(*stream);
    step.taken = input.size() - stream->avail_in;
    step.given = output.size() - stream->avail_out;
    return step;
  };
}

Codec Gzip() {
  auto opened = NewStream<z_stream>(inflateEnd);
  if (inflateInit2(opened.get(), 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  return StreamCodec<z_stream>(opened, [](z_stream& stream) {
    const int status = inflate(&stream, Z_NO_FLUSH);
    return Step{.ended = status == Z_STREAM_END, .fault = stream.msg};
  });
}

Codec Bzip2() {
  auto opened = NewStream<bz_stream>(BZ2_bzDecompressEnd);
  if (BZ2_bzDecompressInit(opened.get(), 0, 0) != BZ_OK) throw std::bad_alloc();
  return StreamCodec<bz_stream>(opened, [](bz_stream& stream) {
    const int status = BZ2_bzDecompress(&stream);
    return Step{.ended = status == BZ_STREAM_END,
                .fault = status < 0 ? "the bzip2 data is damaged" : nullptr};
  });
}

Codec Xz() {
  auto opened = NewStream<lzma_stream>(lzma_end);
  if (lzma_stream_decoder(opened.get(), UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  return StreamCodec<lzma_stream>(opened, [](lzma_stream& stream) {
    const lzma_ret status = lzma_code(&stream, LZMA_RUN);
    const bool sound = status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR;
    return Step{.ended = status == LZMA_STREAM_END,
                .fault = sound                      ? nullptr
                         : status == LZMA_MEM_ERROR ? "there is too little memory"
                                                    : "the xz data is damaged"};
  });
}

Codec Zstd() {
  const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax,
                         ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  return [context](std::string_view input, std::span<char> output) {
    ZSTD_inBuffer from = {input.data(), input.size(), 0};
    ZSTD_outBuffer to = {output.data(), output.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context.get(), &to, &from);
    return Step{from.pos, to.pos, status == 0,
                ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : nullptr};
  };
}

Codec Lz4() {
  LZ4F_dctx* made = nullptr;
  if (LZ4F_createDecompressionContext(&made, LZ4F_VERSION) != 0) throw std::bad_alloc();
  const std::shared_ptr<LZ4F_dctx> context(made, LZ4F_freeDecompressionContext);
  return [context](std::string_view input, std::span<char> output) {
    Step step = {input.size(), output.size()};
    const std::size_t status = LZ4F_decompress(context.get(), output.data(), &step.given,
                                               input.data(), &step.taken, nullptr);
    step.ended = status == 0;
    if (LZ4F_isError(status) != 0) step.fault = "the lz4 data is damaged";
    return step;
  };
}

struct Format {
  std::string_view signature;
  Codec (*open)();
};

constexpr std::size_t kLongestSignature = 5;
constexpr std::array<Format, 5> kFormats = {{{"\x1F\x8B", Gzip},
                                             {"BZh", Bzip2},
                                             {"\xFD\x37zXZ", Xz},
                                             {"\x28\xB5\x2F\xFD", Zstd},
                                             {"\x04\x22\x4D\x18", Lz4}}};

// Empty if no member starts here.
Codec CodecFor(ByteStream& packed) {
  const std::string_view start = packed.Peek(kLongestSignature);
  for (const Format& format : kFormats) {
    if (start.starts_with(format.signature)) return format.open();
  }
  // zstd and lz4 share their skippable frames.
  const bool skippable = start.size() > 3 && start[0] >> 4 == 5 && start.substr(1, 3) == "*M\x18";
  return skippable ? Zstd() : Codec();
}

class Decompressor : public ByteStream {
 public:
  Decompressor(ByteStream& packed, Codec codec)
      : ByteStream(packed.name()), packed_(packed), codec_(std::move(codec)) {}

 private:
  std::size_t Fill(std::span<char> buffer) override {
    buffer = buffer.first(std::min<std::size_t>(buffer.size(), 1 << 30));
    while (codec_ || StartMember()) {
      const Step step = codec_(packed_.Block(), buffer);
      if (step.fault != nullptr) throw CannotUnpack(name(), step.fault);
      packed_.Skip(step.taken);
      if (step.ended) codec_ = nullptr;
      if (step.given > 0) return step.given;
      if (step.taken == 0 && !step.ended) throw CannotUnpack(name(), "it ends early");
    }
    return 0;
  }

  // Only zeros may stand between members and after the last.
  bool StartMember() {
    for (std::string_view block; (block = packed_.Block()).starts_with('\0');) {
      packed_.Skip(std::min(block.find_first_not_of('\0'), block.size()));
    }
    if (packed_.Block().empty()) return false;
    codec_ = CodecFor(packed_);
    if (codec_) return true;
    throw CannotUnpack(
        name(), fmt::format("what follows byte {} is not compressed data", packed_.offset()));
  }

  ByteStream& packed_;
  Codec codec_;
};

}  // namespace

std::unique_ptr<ByteStream> Decompressed(ByteStream& packed) {
  Codec codec = CodecFor(packed);
  return codec ? std::make_unique<Decompressor>(packed, std::move(codec)) : nullptr;
}

bool IsCutSignature(std::string_view bytes) {
  return std::string_view("PK\3\4").starts_with(bytes) ||
         std::ranges::any_of(
             kFormats, [&](const Format& format) { return format.signature.starts_with(bytes); });
}

}  // namespace wordshard
