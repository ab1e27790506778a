#include "wordshard/store/atomic_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <random>
#include <utility>

#include "wordshard/base/error.h"

namespace wordshard {

namespace fs = std::filesystem;

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  destination_ = fs::weakly_canonical(fs::absolute(path_), error);
  if (error) throw Error("cannot write '{}': {}.", path_, error.message());
  const fs::file_status old = fs::status(destination_, error);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    throw Error("cannot write '{}': it is {}. Name an ordinary file.", path_,
                fs::is_directory(old) ? "a folder" : "a device or a pipe");
  }
  if (fs::exists(old) && access(destination_.c_str(), W_OK) != 0) throw SystemError("write", path_);
  temporary_path_ = fmt::format("{}.{:08x}.partial", destination_, std::random_device()());
  file_ = std::fopen(temporary_path_.c_str(), "wbxe");
  if (file_ == nullptr) throw SystemError("write", path_);
  // A private model stays private when it is replaced. Some file systems have no permissions.
  if (fs::exists(old)) fs::permissions(temporary_path_, old.permissions(), error);
}

AtomicFile::~AtomicFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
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
