#include "wordshard/store/atomic_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <filesystem>
#include <random>
#include <utility>

#include "wordshard/base/error.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

// A signal handler can neither lock nor rely on the heap, so the paths are kept in fixed slots.
struct Slot {
  std::atomic<bool> taken;
  std::atomic<bool> filled;
  std::array<char, PATH_MAX> path;
};
std::array<Slot, 16> slots;

// Past the last slot if none is free; that file is then left to its destructor.
std::size_t Remember(const std::string& path) {
  std::size_t i = 0;
  while (i < slots.size() && slots[i].taken.exchange(true)) ++i;
  if (i == slots.size()) return i;
  slots[i].path[path.copy(slots[i].path.data(), PATH_MAX - 1)] = '\0';
  slots[i].filled = true;
  return i;
}

void Forget(std::size_t slot) {
  if (slot == slots.size()) return;
  slots[slot].filled = false;
  slots[slot].taken = false;
}

}  // namespace

void RemovePartialFiles() {
  for (const Slot& slot : slots) {
    if (slot.filled) unlink(slot.path.data());
  }
}

std::string DestinationOf(const std::string& path) {
  std::error_code error;
  fs::path place = fs::absolute(path);
  // weakly_canonical would not follow a link to a file that is yet to be made.
  for (int hops = 0; hops < 40 && fs::is_symlink(place, error) && !fs::exists(place, error);
       ++hops) {
    place = place.parent_path() / fs::read_symlink(place);
  }
  const fs::path resolved = fs::weakly_canonical(place, error);
  if (!error) place = resolved;  // Whatever is wrong shows when the file is opened.
  return place.has_filename() ? place : place.parent_path();
}

AtomicFile::AtomicFile(std::string path)
    : path_(std::move(path)), destination_(DestinationOf(path_)) {
  std::error_code error;
  const fs::file_status old = fs::status(destination_, error);
  if (old.type() == fs::file_type::none)
    throw Error("cannot write '{}': {}.", path_, error.message());
  if (path_.ends_with('/') || (fs::exists(old) && !fs::is_regular_file(old))) {
    throw Error("cannot write '{}': it is {}. Name an ordinary file.", path_,
                fs::is_other(old) ? "a device or a pipe" : "a folder");
  }
  if (fs::exists(old) && access(destination_.c_str(), W_OK) != 0) throw SystemError("write", path_);
  temporary_path_ = fmt::format("{}.{:08x}.partial", destination_, std::random_device()());
  slot_ = Remember(temporary_path_);
  file_ = std::fopen(temporary_path_.c_str(), "wbxe");
  if (file_ == nullptr) {
    Forget(slot_);
    throw SystemError("write", path_);
  }
  // A private model stays private when it is replaced. Some file systems have no permissions.
  if (fs::exists(old)) fs::permissions(temporary_path_, old.permissions(), error);
}

AtomicFile::~AtomicFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
  Forget(slot_);
}

void AtomicFile::Write(std::span<const std::byte> bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_) != 1) {
    throw SystemError("write", path_);
  }
}

void AtomicFile::Flush() {
  if (std::fflush(file_) != 0) throw SystemError("write", path_);
}

void AtomicFile::Commit() {
  Flush();
  if (fsync(fileno(file_)) != 0 || std::fclose(std::exchange(file_, nullptr)) != 0 ||
      std::rename(temporary_path_.c_str(), destination_.c_str()) != 0) {
    throw SystemError("write", path_);
  }
  temporary_path_.clear();
  // Makes the new name survive a power cut, where the file system can sync a folder.
  const int folder = open(fs::path(destination_).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

void CheckWritable(const std::string& path) { const AtomicFile trial(path); }

}  // namespace wordshard
