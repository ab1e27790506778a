#include "wordshard/store/spill_store.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "store/move_all.h"
#include "wordshard/base/error.h"

namespace wordshard {
namespace {

Error ScratchError(const std::string& folder) {
  return Error("{} Name another folder with --scratch, or raise --memory.",
               SystemError("use scratch space in", folder).what());
}

int OpenNamelessFile(const std::string& folder) {
  std::string path = folder + "/wordshard-XXXXXX";
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) throw ScratchError(folder);
  unlink(path.c_str());
  return file;
}

}  // namespace

SpillStore::Blob::Contents::~Contents() { store->Release(*this); }

void SpillStore::Blob::Read(std::size_t offset, std::span<std::byte> destination) const {
  if (destination.empty()) return;
  if (contents_->memory) {
    std::memcpy(destination.data(), contents_->memory.get() + offset, destination.size());
  } else if (!MoveAll(pread, contents_->store->file_, destination,
                      contents_->file_offset + offset)) {
    throw ScratchError(contents_->store->scratch_folder_);
  }
}

void SpillStore::Blob::Discard() {
  const std::size_t page = sysconf(_SC_PAGESIZE);
  void* first = contents_ ? contents_->memory.get() : nullptr;
  std::size_t bytes = size();
  if (first != nullptr && std::align(page, page, first, bytes) != nullptr) {
    madvise(first, bytes / page * page, MADV_DONTNEED);
  }
  contents_.reset();
}

SpillStore::SpillStore(std::uint64_t memory_limit, std::string scratch_folder)
    : memory_limit_(memory_limit), scratch_folder_(std::move(scratch_folder)) {}

SpillStore::~SpillStore() {
  if (file_ >= 0) close(file_);
}

SpillStore::Blob SpillStore::Put(std::span<const std::byte> bytes) {
  Blob blob;
  if (bytes.empty()) return blob;
  std::unique_ptr<std::byte[]> memory;
  std::uint64_t file_offset = 0;
  {
    const std::lock_guard lock(mutex_);
    if (bytes_in_memory_ + bytes.size() <= memory_limit_) {
      memory = std::make_unique_for_overwrite<std::byte[]>(bytes.size());
      bytes_in_memory_ += bytes.size();
    } else {
      if (file_ < 0) file_ = OpenNamelessFile(scratch_folder_);
      file_offset = file_end_;
      file_end_ += bytes.size();
    }
  }
  if (memory) {
    std::memcpy(memory.get(), bytes.data(), bytes.size());
  } else if (!MoveAll(pwrite, file_, bytes, file_offset)) {
    throw ScratchError(scratch_folder_);
  }
  blob.contents_.reset(new Blob::Contents{this, bytes.size(), std::move(memory), file_offset});
  return blob;
}

void SpillStore::Release(const Blob::Contents& contents) {
  if (contents.memory) {
    const std::lock_guard lock(mutex_);
    bytes_in_memory_ -= contents.size;
    return;
  }
  // Returns the disk space early where the file system can.
  fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
            static_cast<off_t>(contents.file_offset), static_cast<off_t>(contents.size));
}

std::uint64_t SpillStore::bytes_in_memory() const {
  const std::lock_guard lock(mutex_);
  return bytes_in_memory_;
}

std::uint64_t SpillStore::bytes_spilled() const {
  const std::lock_guard lock(mutex_);
  return file_end_;
}

}  // namespace wordshard
