#include "wordshard/text/shards.h"

#include <algorithm>
#include <filesystem>

#include "wordshard/base/parallel.h"
#include "wordshard/text/input_files.h"
#include "wordshard/text/ordered_work.h"
#include "wordshard/text/paragraphs.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

// Short enough that threads finish together and that a failure elsewhere is noticed soon.
constexpr std::uint64_t kLongestShard = std::uint64_t{32} << 20;
constexpr std::uint64_t kTypicalCompression = 3;
constexpr int kUndecided = -1;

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

ShardPlan PlanShards(std::span<const std::string> paths, const Decoding& decoding, int ranks,
                     int threads) {
  const bool utf8 = Decoder(decoding, "").reads_utf8();
  const std::vector<std::string> listed = ListCorpus(paths);
  std::vector<File> files(listed.size());
  ParallelFor(threads, files.size(),
              [&](std::size_t i, int /*thread*/) { files[i] = Inspect(listed[i], utf8); });
  std::uint64_t total = 1;
  for (const File& file : files) total += file.work;
  const std::uint64_t for_each_reader = DivideRoundingUp(total, std::uint64_t{1} * ranks * threads);
  const std::uint64_t length =
      DivideRoundingUp(for_each_reader, DivideRoundingUp(for_each_reader, kLongestShard));

  ShardPlan plan{.helps = std::vector(ranks, kUndecided)};
  std::uint64_t done = 0;
  const auto rank_for = [&](std::uint64_t work) {
    done += work;
    return static_cast<int>((done - work / 2) * ranks / total);
  };
  for (const File& file : files) {
    if (file.is_pipe) {
      plan.shards.push_back({.path = file.path, .threads = threads});
    } else if (!file.splittable) {
      const std::uint64_t first_covered = DivideRoundingUp(done * ranks, total);
      const int rank = rank_for(file.work);
      const auto share =
          std::min<std::uint64_t>(DivideRoundingUp(file.work + 1, for_each_reader), threads);
      plan.shards.push_back({file.path, true, 0, file.bytes, rank, static_cast<int>(share)});
      // The ranks whose whole part of the work lies within this file have nothing else to do.
      for (auto covered = first_covered; (covered + 1) * total <= (done + 1) * ranks; ++covered) {
        plan.helps[covered] = plan.helps[rank] = rank;
      }
    } else {
      for (std::uint64_t begin = 0, end = 0; begin < file.bytes; begin = end) {
        end = NextSpace(file, begin + length);
        plan.shards.push_back({file.path, false, begin, end, rank_for(end - begin)});
      }
    }
  }
  // Nobody knows how long a pipe is.
  const bool has_pipe = std::ranges::any_of(files, &File::is_pipe);
  if (has_pipe) plan.helps[0] = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    if (plan.helps[rank] == kUndecided) plan.helps[rank] = has_pipe ? 0 : rank;
  }
  return plan;
}

void ReadShard(const Shard& shard, Decoder& decoder, bool paragraphs,
               const std::function<void(std::string_view)>& take) {
  WorkerPool pool(shard.threads);
  ByteSource source = shard.whole_file ? ByteSource(shard.path, &pool)
                                       : ByteSource(shard.path, {shard.begin, shard.end});
  while (source.NextMember()) {
    if (shard.begin == 0) take("\n");
    ParagraphJoiner joiner;
    decoder.Decode(source.member(),
                   [&](std::string_view text) { take(paragraphs ? joiner.Join(text) : text); });
  }
}

}  // namespace wordshard
