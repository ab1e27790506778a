// bzip2's blocks are independent, but start at any bit and have no stated length. So the file is
// cut at the marks that start them, and libbz2 gets each block as a file of its own. A block that
// fails may have been cut at a chance mark within it, and is tried again with what follows.
#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "text/codec.h"

namespace wordshard {
namespace {

constexpr std::uint64_t kBlockMark = 0x314159265359;
constexpr std::uint64_t kEndMark = 0x177245385090;
constexpr std::size_t kMarkBits = 48;
constexpr std::size_t kCrcBits = 32;  // One follows each mark.
constexpr std::size_t kHeaderBytes = 4;
constexpr std::size_t kLongestBlock = 4 << 20;  // 900,000 codes of at most 20 bits, and tables.
constexpr int kMostChanceMarks = 8;
// A block of long runs unpacks to 45 MB. What passes this waits until it is read.
constexpr std::size_t kMostAhead = 3 << 19;

// The highest bit comes first, and those past the end are zeros. `count` is at most 56.
std::uint64_t BitsAt(std::string_view bytes, std::size_t bit, std::size_t count) {
  std::uint64_t value = 0;
  for (std::size_t i = bit / 8; i < bit / 8 + 8; ++i) {
    value = value << 8 | (i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0);
  }
  return value << bit % 8 >> (64 - count);
}

bool IsMarkAt(std::string_view bytes, std::size_t bit) {
  const std::uint64_t found = BitsAt(bytes, bit, kMarkBits);
  return bit + kMarkBits <= 8 * bytes.size() && (found == kBlockMark || found == kEndMark);
}

std::optional<std::size_t> FindMark(std::string_view bytes, std::size_t from_bit) {
  // For a mark's second and third byte: at which of its 8 shifts each mark could give that value.
  static constexpr auto kShifts = [] {
    std::array<std::array<std::uint16_t, 256>, 2> shifts{};
    for (int i = 0; i < 16; ++i) {
      const std::uint64_t placed = (i < 8 ? kBlockMark : kEndMark) << (16 - i % 8);
      shifts[0][placed >> 48 & 0xFF] |= 1 << i;
      shifts[1][placed >> 40 & 0xFF] |= 1 << i;
    }
    return shifts;
  }();
  const auto* at = reinterpret_cast<const unsigned char*>(bytes.data());
  for (std::size_t i = from_bit / 8; i + 2 < bytes.size(); ++i) {
    if ((kShifts[0][at[i + 1]] & kShifts[1][at[i + 2]]) == 0) continue;
    for (std::size_t bit = std::max(8 * i, from_bit); bit < 8 * (i + 1); ++bit) {
      if (IsMarkAt(bytes, bit)) return bit;
    }
  }
  return std::nullopt;
}

bool StartsMember(std::string_view bytes) {
  return bytes.size() > kHeaderBytes && bytes.starts_with("BZh") && bytes[3] >= '1' &&
         bytes[3] <= '9' && IsMarkAt(bytes, 8 * kHeaderBytes);
}

// From one mark to the next.
struct Segment {
  std::string bytes;
  std::size_t first_bit = 0;
  std::size_t end_bit = 0;

  [[nodiscard]] bool ends_member() const { return BitsAt(bytes, first_bit, kMarkBits) == kEndMark; }
  [[nodiscard]] std::uint32_t crc() const {
    return static_cast<std::uint32_t>(BitsAt(bytes, first_bit + kMarkBits, kCrcBits));
  }

  void Append(const Segment& next) {
    bytes.replace(end_bit / 8, bytes.npos, next.bytes);
    end_bit += next.end_bit - next.first_bit;
  }

  // The checksum of a file of one block is the block's.
  [[nodiscard]] std::string AsFile() const {
    const std::size_t bits = end_bit - first_bit;
    std::string file = "BZh9";
    file.resize(kHeaderBytes + bits / 8);
    const auto* from = reinterpret_cast<const unsigned char*>(bytes.c_str());
    for (std::size_t i = 0; i < bits / 8; ++i) {
      file[kHeaderBytes + i] = static_cast<char>((from[i] << 8 | from[i + 1]) >> (8 - first_bit));
    }
    std::size_t filled = 0;
    const auto put = [&](std::uint64_t value, std::size_t count) {
      for (; count > 0; --count, ++filled) {
        if (filled % 8 == 0) file += '\0';
        file.back() =
            static_cast<char>(file.back() | (value >> (count - 1) & 1) << (7 - filled % 8));
      }
    };
    if (bits % 8 > 0) put(BitsAt(bytes, end_bit - bits % 8, bits % 8), bits % 8);
    put(kEndMark, kMarkBits);
    put(crc(), kCrcBits);
    return file;
  }
};

class Block {
 public:
  explicit Block(Segment segment) : segment_(std::move(segment)) {
    if (segment_.ends_member()) return;
    file_ = segment_.AsFile();
    codec_ = Bzip2();
    text_ = std::make_unique_for_overwrite<char[]>(kMostAhead);
    Unpack();
  }

  [[nodiscard]] const Segment& segment() const { return segment_; }
  [[nodiscard]] bool failed() const { return failed_; }
  // Gives nothing at the end, or if it fails.
  std::size_t Read(std::span<char> output) {
    if (unread_.empty() && codec_) Unpack();
    const std::size_t count = failed_ ? 0 : unread_.copy(output.data(), output.size());
    unread_.remove_prefix(count);
    return count;
  }

 private:
  void Unpack() {
    const Step step = codec_(std::string_view(file_).substr(taken_), {text_.get(), kMostAhead});
    taken_ += step.taken;
    unread_ = {text_.get(), step.given};
    failed_ =
        step.fault != nullptr || (step.ended ? taken_ < file_.size() : step.given < kMostAhead);
    if (failed_ || step.ended) codec_ = nullptr;
  }

  Segment segment_;
  std::string file_;
  std::size_t taken_ = 0;
  Codec codec_;  // While it has more to give.
  std::unique_ptr<char[]> text_;
  std::string_view unread_;
  bool failed_ = false;
};

class BlockReader {
 public:
  BlockReader(ByteStream& packed, WorkerPool& pool) : packed_(packed), blocks_(pool) {
    packed_.Skip(kHeaderBytes);
  }

  Step Read(std::span<char> output) {
    for (;;) {
      if (const std::size_t given = block_ ? block_->Read(output) : 0) return {.given = given};
      if (block_ && block_->failed()) return {.fault = kDamagedBzip2};
      block_ = NextBlock(false);
      if (!block_) return EndLastMember();
      for (int marks = 0; block_->failed() && marks < kMostChanceMarks; ++marks) {
        const std::optional<Block> next = NextBlock(true);
        if (!next) break;
        Segment joined = block_->segment();
        joined.Append(next->segment());
        block_.emplace(std::move(joined));
      }
      const Segment& segment = block_->segment();
      if (segment.ends_member() && segment.crc() != crc_) return {.fault = kDamagedBzip2};
      crc_ = segment.ends_member() ? 0 : std::rotl(crc_, 1) ^ segment.crc();
    }
  }

 private:
  // Of the end mark at hand, with its checksum and padding.
  [[nodiscard]] std::size_t EndBytes() const { return (bit_ + kMarkBits + kCrcBits + 7) / 8; }

  // Nothing where no mark follows. Nor, unless the mark at hand is doubted, at an end mark that no
  // member follows, since the bytes after that are another reader's.
  std::optional<Segment> CutSegment(bool doubted) {
    std::string_view ahead = packed_.Peek(32);
    std::optional<std::size_t> end;
    if (BitsAt(ahead, bit_, kMarkBits) == kEndMark) {
      if (StartsMember(ahead.substr(std::min(EndBytes(), ahead.size())))) {
        end = 8 * (EndBytes() + kHeaderBytes);
      } else if (!doubted) {
        return std::nullopt;
      }
    }
    for (std::size_t from = bit_ + 1, seen = 0; !end; from = 8 * seen - kMarkBits + 1) {
      ahead = packed_.Peek(seen + (1 << 16));
      if (ahead.size() == seen || seen > kLongestBlock) return std::nullopt;
      end = FindMark(ahead, from);
      seen = ahead.size();
    }
    Segment segment = {std::string(ahead.substr(0, (*end + 7) / 8)), bit_, *end};
    packed_.Skip(*end / 8);
    bit_ = *end % 8;
    return segment;
  }

  std::optional<Block> NextBlock(bool doubted) {
    while (!blocks_.full() && (!stopped_ || (doubted && blocks_.empty()))) {
      std::optional<Segment> segment = CutSegment(doubted && blocks_.empty());
      stopped_ = !segment;
      if (stopped_) break;
      blocks_.Add(
          [segment = *std::move(segment)](int) mutable { return Block(std::move(segment)); });
    }
    return blocks_.empty() ? std::nullopt : std::optional(blocks_.Next());
  }

  Step EndLastMember() {
    const std::string_view rest = packed_.Peek(EndBytes());
    if (BitsAt(rest, bit_, kMarkBits) != kEndMark || rest.size() < EndBytes()) {
      const bool is_short = packed_.Peek(kLongestBlock).size() < kLongestBlock;
      return {.fault = is_short ? "it ends early, or its end is damaged" : kDamagedBzip2};
    }
    if (BitsAt(rest, bit_ + kMarkBits, kCrcBits) != crc_) return {.fault = kDamagedBzip2};
    packed_.Skip(EndBytes());
    return {.ended = true};
  }

  ByteStream& packed_;
  std::size_t bit_ = 0;   // Where a mark starts, in the next byte of `packed_`.
  bool stopped_ = false;  // No segment could be cut there.
  std::uint32_t crc_ = 0;
  std::optional<Block> block_;
  OrderedWork<Block> blocks_;
};

}  // namespace

Codec Bzip2SideBySide(ByteStream& packed, WorkerPool& pool) {
  if (!StartsMember(packed.Peek(kHeaderBytes + kMarkBits / 8))) return Bzip2();  // To say why not.
  return [reader = std::make_shared<BlockReader>(packed, pool)](
             std::string_view /*input*/, std::span<char> output) { return reader->Read(output); };
}

}  // namespace wordshard
