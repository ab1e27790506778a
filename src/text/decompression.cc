// Each format's own library, since libarchive takes a damaged later member for the end of the file.
#define ZLIB_CONST
#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>

#include "text/codec.h"
#include "text/unpacking.h"
#include "wordshard/base/machine.h"

namespace wordshard {
namespace {

constexpr std::uint64_t kXzBytesPerThread = 400 << 20;  // Enough for the blocks of xz -9.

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

Codec Xz(int threads) {
  auto opened = NewStream<lzma_stream>(lzma_end);
  lzma_mt options{};
  options.threads = threads;
  // Past this it uses fewer threads. With 0 it uses only the caller's.
  if (threads > 1)
    options.memlimit_threading = std::min(threads * kXzBytesPerThread, MemoryLimit() / 8);
  options.memlimit_stop = UINT64_MAX;
  if (lzma_stream_decoder_mt(opened.get(), &options) != LZMA_OK) throw std::bad_alloc();
  return StreamCodec<lzma_stream>(opened, [](lzma_stream& stream) {
    // Only LZMA_FINISH is sure to wait for the threads.
    const lzma_ret status = lzma_code(&stream, stream.avail_in > 0 ? LZMA_RUN : LZMA_FINISH);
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

enum Format { kGzip, kBzip2, kXz, kZstd, kLz4 };
constexpr std::array<std::string_view, 5> kSignatures = {"\x1F\x8B", "BZh", "\xFD\x37zXZ",
                                                         "\x28\xB5\x2F\xFD", "\x04\x22\x4D\x18"};
constexpr std::size_t kLongestSignature = 5;

// Empty if no member starts here.
Codec CodecFor(ByteStream& packed, WorkerPool* pool) {
  const std::string_view start = packed.Peek(kLongestSignature);
  const auto is = [&](Format format) { return start.starts_with(kSignatures[format]); };
  const int threads = pool != nullptr ? pool->threads() : 1;
  if (is(kGzip)) return Gzip();
  if (is(kBzip2)) return threads > 1 ? Bzip2SideBySide(packed, *pool) : Bzip2();
  if (is(kXz)) return Xz(threads);
  if (is(kLz4)) return Lz4();
  // zstd and lz4 share their skippable frames.
  const bool skippable = start.size() > 3 && start[0] >> 4 == 5 && start.substr(1, 3) == "*M\x18";
  return is(kZstd) || skippable ? Zstd() : Codec();
}

class Decompressor : public ByteStream {
 public:
  Decompressor(ByteStream& packed, WorkerPool* pool, Codec codec)
      : ByteStream(packed.name()), packed_(packed), pool_(pool), codec_(std::move(codec)) {}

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
    codec_ = CodecFor(packed_, pool_);
    if (codec_) return true;
    throw CannotUnpack(
        name(), fmt::format("what follows byte {} is not compressed data", packed_.offset()));
  }

  ByteStream& packed_;
  WorkerPool* pool_;
  Codec codec_;
};

}  // namespace

Codec Bzip2() {
  auto opened = NewStream<bz_stream>(BZ2_bzDecompressEnd);
  if (BZ2_bzDecompressInit(opened.get(), 0, 0) != BZ_OK) throw std::bad_alloc();
  return StreamCodec<bz_stream>(opened, [](bz_stream& stream) {
    const int status = BZ2_bzDecompress(&stream);
    return Step{.ended = status == BZ_STREAM_END, .fault = status < 0 ? kDamagedBzip2 : nullptr};
  });
}

std::unique_ptr<ByteStream> Decompressed(ByteStream& packed, WorkerPool* pool) {
  Codec codec = CodecFor(packed, pool);
  return codec ? std::make_unique<Decompressor>(packed, pool, std::move(codec)) : nullptr;
}

bool IsCutSignature(std::string_view bytes) {
  return std::string_view("PK\3\4").starts_with(bytes) ||
         std::ranges::any_of(
             kSignatures, [&](std::string_view signature) { return signature.starts_with(bytes); });
}

}  // namespace wordshard
