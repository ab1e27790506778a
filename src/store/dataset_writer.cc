#include "wordshard/store/dataset_writer.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <mutex>
#include <vector>

#include "store/move_all.h"
#include "wordshard/base/copy.h"
#include "wordshard/base/error.h"

namespace wordshard {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// ext4 and XFS take the cached writes to one file in turn, but direct ones side by side, once the
// space is set aside. On a network's file system, each direct write would wait for the server.
// Returns null where the cache is better.
File OpenPastTheCache(const std::string& path, Interval place, std::size_t page) {
  constexpr std::uint64_t kFewestBytes = 4 << 20;
  File file(nullptr, std::fclose);
  struct statfs system = {};
  if (place.size() < kFewestBytes || statfs(path.c_str(), &system) != 0 ||
      (system.f_type != EXT4_SUPER_MAGIC && system.f_type != XFS_SUPER_MAGIC) ||
      page % system.f_bsize != 0) {
    return file;
  }
  file.reset(fdopen(open(path.c_str(), O_WRONLY | O_DIRECT | O_CLOEXEC), "w"));
  if (file && fallocate(fileno(file.get()), 0, static_cast<off_t>(place.begin),
                        static_cast<off_t>(place.size())) != 0) {
    file.reset();  // If the disk is full, the cached writes say so.
  }
  return file;
}

}  // namespace

// Direct writes must be of whole pages, and a cached write would hold up all the others. So only
// the dataset's two ends, which share their pages with HDF5's own data, are written in part.
class DatasetWriter::Pages {
 public:
  Pages(std::string path, const std::string& temporary_path, Interval place)
      : path_(std::move(path)),
        place_(place),
        direct_(OpenPastTheCache(temporary_path, place, page_)),
        cached_(std::fopen(temporary_path.c_str(), "r+e"), std::fclose) {
    if (!cached_) throw SystemError("write", path_);
  }

  void Write(Interval bytes, const Fill& fill) {
    const Interval part = {place_.begin + bytes.begin, place_.begin + bytes.end};
    const Interval pages = {Down(part.begin), Up(part.end)};
    std::size_t room = pages.size() + page_;
    const auto memory = std::make_unique_for_overwrite<std::byte[]>(room);
    void* buffer = memory.get();
    std::align(page_, pages.size(), buffer, room);
    const auto at = [&](Interval some) {
      return std::span(static_cast<std::byte*>(buffer) + (some.begin - pages.begin), some.size());
    };
    fill(at(part));

    Interval ready = Overlap(pages, place_);
    const Interval first = Overlap({pages.begin, pages.begin + page_}, place_);
    const Interval last = Overlap({pages.end - page_, pages.end}, place_);
    if (!Complete(first, part, at(first))) ready.begin = first.end;
    if (pages.size() > page_ && !Complete(last, part, at(last))) ready.end = last.begin;
    const std::uint64_t head_end = std::min(Up(ready.begin), ready.end);
    const Interval whole = {head_end, std::max(head_end, Down(ready.end))};
    Put(cached_, ready.begin, at({ready.begin, whole.begin}));
    Put(direct_ ? direct_ : cached_, whole.begin, at(whole));
    Put(cached_, whole.end, at({whole.end, ready.end}));
    if (direct_ || whole.size() == 0) return;
    // Only a hint. The disk then works beside the threads, and not after them.
    sync_file_range(fileno(cached_.get()), static_cast<off_t>(whole.begin),
                    static_cast<off_t>(whole.size()), SYNC_FILE_RANGE_WRITE);
  }

 private:
  struct Unfinished {
    std::vector<std::byte> bytes;
    std::size_t arrived = 0;
  };

  [[nodiscard]] std::uint64_t Down(std::uint64_t offset) const { return offset / page_ * page_; }
  [[nodiscard]] std::uint64_t Up(std::uint64_t offset) const { return Down(offset + page_ - 1); }

  // Of a page's `bytes`, those in `part` are set. Sets the rest if they have come, and otherwise
  // keeps these for the thread that brings the last.
  bool Complete(Interval page, Interval part, std::span<std::byte> bytes) {
    const Interval here = Overlap(page, part);
    if (here.size() == page.size()) return true;
    const std::lock_guard lock(mutex_);
    Unfinished& kept = unfinished_[page.begin];
    kept.bytes.resize(page.size());
    const std::size_t offset = here.begin - page.begin;
    CopyRange(bytes.subspan(offset, here.size()), &kept.bytes[offset]);
    kept.arrived += here.size();
    if (kept.arrived < page.size()) return false;
    CopyRange(kept.bytes, bytes.begin());
    unfinished_.erase(page.begin);
    return true;
  }

  void Put(const File& file, std::uint64_t offset, std::span<const std::byte> bytes) const {
    if (!MoveAll(pwrite, fileno(file.get()), bytes, offset)) throw SystemError("write", path_);
  }

  std::string path_;
  Interval place_;
  std::size_t page_ = sysconf(_SC_PAGESIZE);
  File direct_;
  File cached_;
  std::mutex mutex_;
  std::map<std::uint64_t, Unfinished> unfinished_;
};

DatasetWriter::DatasetWriter(std::string path, const std::string& temporary_path, Interval place)
    : pages_(std::make_shared<Pages>(std::move(path), temporary_path, place)) {}

void DatasetWriter::Write(Interval bytes, const Fill& fill) const {
  bytes.size() > 0 ? pages_->Write(bytes, fill) : fill({});
}

void DatasetWriter::WriteRows(std::uint64_t first_row, ConstMatrixView rows) const {
  const std::size_t row_bytes = rows.columns() * sizeof(float);
  Write({first_row * row_bytes, (first_row + rows.rows()) * row_bytes},
        [&](std::span<std::byte> packed) {
          for (std::size_t i = 0; i < rows.rows(); ++i) {
            CopyRange(std::as_bytes(rows.row(i)), &packed[i * row_bytes]);
          }
        });
}

}  // namespace wordshard
