// tar and zip, through libarchive. It stops quietly where the files stop, so the end is checked
// here.
#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <exception>
#include <filesystem>

#include "text/unpacking.h"
#include "wordshard/base/progress.h"
#include "wordshard/base/strings.h"
#include "wordshard/store/own_files.h"
#include "wordshard/text/input_files.h"

namespace wordshard {
namespace {

constexpr std::size_t kLongestZipEnd = (1 << 16) + 128;  // Its end records, and a comment.

using Reader = std::unique_ptr<archive, int (*)(archive*)>;

Reader NewReader() {
  Reader reader(archive_read_new(), archive_read_free);
  archive_read_support_format_zip_streamable(reader.get());
  archive_read_support_format_tar(reader.get());
  archive_read_set_format_option(reader.get(), "tar", "read_concatenated_archives", "1");
  return reader;
}

// libarchive gives no name that the thread's locale cannot spell.
int ReadHeader(archive* reader, archive_entry** entry) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  const int status = archive_read_next_header(reader, entry);
  uselocale(before);
  return status;
}

std::uint64_t LittleEndian(std::string_view bytes, std::size_t offset, std::size_t size) {
  std::uint64_t value = 0;
  while (size-- > 0) value = value << 8 | static_cast<unsigned char>(bytes[offset + size]);
  return value;
}

class LibraryArchive : public Archive {
 public:
  explicit LibraryArchive(ByteStream& packed) : packed_(packed) {
    const auto feed = [](archive* /*reader*/, void* self, const void** data) -> la_ssize_t {
      LibraryArchive& owner = *static_cast<LibraryArchive*>(self);
      try {
        const std::string_view block = owner.TakeBlock();
        *data = block.data();
        return std::ssize(block);
      } catch (...) {  // It must not pass through C.
        owner.failure_ = std::current_exception();
        return -1;
      }
    };
    if (archive_read_open(reader_.get(), this, nullptr, feed, nullptr) != ARCHIVE_OK) {
      Fail(packed_.name());
    }
  }

  std::unique_ptr<ByteStream> NextFile() override {
    while (archive_entry* entry = NextEntry()) {
      const char* spelt = archive_entry_pathname(entry);
      const std::filesystem::path path = spelt != nullptr ? spelt : "?";
      const std::string name = fmt::format("{}({})", packed_.name(), path.string());
      if (std::any_of(path.begin(), path.end(), IsHiddenName) || IsPartialName(path)) continue;
      if (archive_entry_hardlink(entry) != nullptr || archive_entry_filetype(entry) == AE_IFLNK) {
        Say(fmt::format("{}: a link within an archive is not followed", name));
      } else if (archive_entry_filetype(entry) == AE_IFREG) {
        auto file = std::make_unique<File>(*this, name);
        if (!StartsOwnFile(file->Peek(kOwnFileStart))) return file;
      } else if (archive_entry_size(entry) > 0 && is_zip()) {
        throw CannotUnpack(name, "a folder has the contents of a file");
      }
    }
    return nullptr;
  }

 private:
  class File : public ByteStream {
   public:
    File(LibraryArchive& owner, const std::string& name) : ByteStream(name), owner_(owner) {}

   private:
    std::size_t Fill(std::span<char> buffer) override {
      const la_ssize_t size = archive_read_data(owner_.reader_.get(), buffer.data(), buffer.size());
      if (size < 0) owner_.Fail(name());
      return size;
    }
    LibraryArchive& owner_;
  };

  [[nodiscard]] bool is_zip() const {
    return (archive_format(reader_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
  }

  std::string_view TakeBlock() {
    const std::string_view block = packed_.Block();
    packed_.Skip(block.size());
    const std::size_t filled = block.find_last_not_of('\0') + 1;
    if (filled > 0) zeros_start_ = packed_.offset() - block.size() + filled;
    if (packed_.offset() - block.size() < zeros_start_ + kLongestZipEnd) {
      tail_.erase(0, tail_.size() - std::min(tail_.size(), 2 * kLongestZipEnd)).append(block);
      tail_end_ = packed_.offset();
    }
    return block;
  }

  archive_entry* NextEntry() {
    if (entries_ > 0 && archive_read_data_skip(reader_.get()) != ARCHIVE_OK) Fail(packed_.name());
    const std::uint64_t files_end = archive_filter_bytes(reader_.get(), 0);
    archive_entry* entry = nullptr;
    const int status = ReadHeader(reader_.get(), &entry);
    if (status >= ARCHIVE_WARN && entries_ > 0 && is_zip() && !ZipHeaderFollows(files_end)) {
      throw CannotUnpack(packed_.name(), fmt::format("no file starts at byte {}", files_end));
    }
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
      ++entries_;
      return entry;
    }
    if (failure_) Fail(packed_.name());
    while (!TakeBlock().empty()) continue;
    if (is_zip() ? status == ARCHIVE_EOF && ZipIsWhole() : TarIsWhole(files_end)) return nullptr;
    if (status != ARCHIVE_EOF) Fail(packed_.name());
    throw CannotUnpack(packed_.name(), is_zip() ? "it does not end in a list of the files it holds"
                                                : "it ends early");
  }

  // After the last file come a block of zeros or more, and nothing else.
  [[nodiscard]] bool TarIsWhole(std::uint64_t end) const {
    return zeros_start_ <= end && end + kTarBlock <= packed_.offset();
  }

  // libarchive passes over whatever stands between two files.
  [[nodiscard]] bool ZipHeaderFollows(std::uint64_t offset) const {
    constexpr std::size_t kLongestGap = 24;  // A record of the last file's sizes.
    if (offset > tail_end_ || tail_end_ - offset > tail_.size()) return false;
    const std::string_view next =
        std::string_view(tail_).substr(tail_.size() - (tail_end_ - offset), kLongestGap + 4);
    return next.find("PK\3\4") != next.npos || next.find("PK\1\2") != next.npos;
  }

  // The end record counts the files, and says where the list before it stands. Old programs let
  // both numbers overflow.
  [[nodiscard]] bool ZipIsWhole() const {
    constexpr std::size_t kEnd = 22;
    constexpr std::size_t kLocator = 20;
    constexpr std::size_t kWideEnd = 56;
    const std::string_view tail = tail_;
    const std::uint64_t tail_start = tail_end_ - tail.size();
    const std::size_t end = tail.rfind("PK\5\6");
    if (end == tail.npos || end + kEnd > tail.size() ||
        tail_start + end + kEnd + LittleEndian(tail, end + 20, 2) < zeros_start_) {
      return false;
    }
    const bool wide = end >= kLocator + kWideEnd && tail.substr(end - kLocator, 4) == "PK\6\7";
    const std::size_t record = wide ? end - kLocator - kWideEnd : end;
    const std::uint64_t list_end = LittleEndian(tail, record + (wide ? 40 : 12), 4) +
                                   LittleEndian(tail, record + (wide ? 48 : 16), 4);
    return LittleEndian(tail, record + (wide ? 32 : 10), 2) == entries_ % (1 << 16) &&
           static_cast<std::uint32_t>(list_end - tail_start - record) == 0;
  }

  [[noreturn]] void Fail(const std::string& name) const {
    if (failure_) std::rethrow_exception(failure_);
    const char* cause = archive_error_string(reader_.get());
    throw CannotUnpack(name, cause != nullptr ? Trim(cause) : "it ends early");
  }

  ByteStream& packed_;
  std::exception_ptr failure_;
  std::uint64_t entries_ = 0;
  std::uint64_t zeros_start_ = 0;  // Of those that the bytes so far end in.
  std::string tail_;               // The last bytes, short of a long run of zeros.
  std::uint64_t tail_end_ = 0;
  Reader reader_ = NewReader();
};

}  // namespace

std::unique_ptr<Archive> OpenArchive(ByteStream& packed) {
  const std::string_view start = packed.Peek(kTarBlock);
  if (archive_read_open_memory(NewReader().get(), start.data(), start.size()) != ARCHIVE_OK) {
    return nullptr;
  }
  return std::make_unique<LibraryArchive>(packed);
}

}  // namespace wordshard
