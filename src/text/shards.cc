#include "wordshard/text/shards.h"

#include <algorithm>
#include <filesystem>

#include "wordshard/base/parallel.h"
#include "wordshard/text/decoder.h"
#include "wordshard/text/input_files.h"
#include "wordshard/text/paragraphs.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

// Short enough that threads finish together and that a failure elsewhere is noticed soon.
constexpr std::uint64_t kLongestShard = std::uint64_t{32} << 20;
constexpr std::uint64_t kTypicalCompression = 3;

struct File {
  std::string path;
  std::uint64_t bytes = 0;
  std::uint64_t work = 0;
  bool splittable = false;
  bool is_pipe = false;
};

File Inspect(const std::string& path, bool utf8) {
  if (path == "-" || !fs::is_regular_file(path)) return {.path = path, .is_pipe = true};
  const bool plain = !ByteSource(path).packed();
  const std::uint64_t bytes = fs::file_size(path);
  return {path, bytes, plain ? bytes : bytes * kTypicalCompression, plain && utf8 && bytes > 0};
}

// The offset of the first ASCII white space after `offset` that ends a token, or the file's end.
// No empty line is then cut in two.
std::uint64_t NextSpace(const File& file, std::uint64_t offset) {
  constexpr std::size_t kLongestCharacter = 4;
  if (offset >= file.bytes) return file.bytes;
  const ByteSource source(file.path, {offset, file.bytes});
  for (ByteStream& bytes = source.member();;) {
    const std::string_view ahead = bytes.Peek(1 << 10);
    for (std::size_t i = 1; i < ahead.size(); ++i) {
      if (IsAsciiSpace(ahead[i]) && EndsInInk(ahead.substr(0, i))) return bytes.offset() + i;
    }
    if (bytes.offset() + ahead.size() == file.bytes) return file.bytes;
    bytes.Skip(ahead.size() - kLongestCharacter);
  }
}

}  // namespace

std::vector<Shard> PlanShards(std::span<const std::string> paths, const Decoding& decoding,
                              int ranks, int threads) {
  const bool utf8 = Decoder(decoding, "").reads_utf8();
  std::vector<File> files;
  std::uint64_t total = 1;
  for (const std::string& path : ListCorpus(paths)) {
    total += files.emplace_back(Inspect(path, utf8)).work;
  }
  const std::uint64_t for_each_reader = DivideRoundingUp(total, std::uint64_t{1} * ranks * threads);
  const std::uint64_t length =
      DivideRoundingUp(for_each_reader, DivideRoundingUp(for_each_reader, kLongestShard));

  std::vector<Shard> shards;
  std::uint64_t done = 0;
  const auto rank_for = [&](std::uint64_t work) {
    done += work;
    return static_cast<int>((done - work / 2) * ranks / total);
  };
  for (const File& file : files) {
    if (!file.splittable) {
      shards.push_back({file.path, true, 0, file.bytes, file.is_pipe ? 0 : rank_for(file.work)});
      continue;
    }
    for (std::uint64_t begin = 0, end = 0; begin < file.bytes; begin = end) {
      end = NextSpace(file, begin + length);
      shards.push_back({file.path, false, begin, end, rank_for(end - begin)});
    }
  }
  return shards;
}

}  // namespace wordshard
