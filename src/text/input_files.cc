#include "wordshard/text/input_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <optional>
#include <utility>

#include "text/unpacking.h"
#include "wordshard/base/strings.h"
#include "wordshard/store/own_files.h"
#include "wordshard/text/output_file.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostLayers = 8;

std::vector<std::string> FilesBeneath(const std::string& folder) {
  std::vector<std::string> files;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink),
       end;
       entry != end; ++entry) {
    if (IsHiddenName(entry->path().filename()) || IsOwnFile(entry->path())) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory()) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

class FileStream : public ByteStream {
 public:
  FileStream(const std::string& path, std::optional<Interval> range)
      : ByteStream(path), range_(range) {
    if (fs::is_directory(path)) throw Error("cannot read '{}': it is a folder.", path);
    file_ = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file_ < 0) throw SystemError("read", path);
    if (range) StartAt(range->begin);
  }
  ~FileStream() override { close(file_); }

 private:
  std::size_t Fill(std::span<char> buffer) override {
    if (range_) buffer = buffer.first(std::min<std::uint64_t>(buffer.size(), range_->size()));
    ssize_t size = 0;
    do {
      size = range_ ? pread(file_, buffer.data(), buffer.size(), static_cast<off_t>(range_->begin))
                    : read(file_, buffer.data(), buffer.size());
    } while (size < 0 && errno == EINTR);
    if (size < 0) throw SystemError("read", name());
    if (!range_ || buffer.empty()) return size;
    if (size == 0) throw Error("'{}' grew shorter while it was being read.", name());
    range_->begin += size;
    return size;
  }

  std::optional<Interval> range_;  // What is left of it.
  int file_ = -1;
};

// A packed file that is cut within its first bytes looks like text, but for its name.
void RefuseStub(ByteStream& plain, bool was_compressed) {
  std::string name = AsciiLower(plain.name());
  name.erase(name.find_last_not_of(')') + 1);
  if (was_compressed) name = UnpackedName(name);
  const std::string_view start = plain.Peek(kTarBlock);
  const bool named_packed = UnpackedName(name) != name || name.ends_with(".tgz");
  if (name.ends_with(".tar") ? start.size() < kTarBlock : named_packed && IsCutSignature(start)) {
    throw CannotUnpack(plain.name(), "it ends early");
  }
}

}  // namespace

bool IsHiddenName(const std::string& name) {
  return (name.starts_with('.') && name != "." && name != "..") || name == "__MACOSX";
}

std::vector<std::string> ListFiles(std::span<const std::string> paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (path != "-" && access(path.c_str(), R_OK) != 0) throw SystemError("read", path);
    if (!fs::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    try {
      const std::vector<std::string> found = FilesBeneath(path);
      if (found.empty()) throw Error("the folder '{}' holds no files.", path);
      files.insert(files.end(), found.begin(), found.end());
    } catch (const fs::filesystem_error& error) {
      throw Error("cannot list the folder '{}': {}.", path, error.code().message());
    }
  }
  return files;
}

std::vector<std::string> ListCorpus(std::span<const std::string> paths) {
  for (const std::string& path : paths) {
    if (fs::is_directory(path) || !IsOwnFile(path)) continue;
    throw InputError(
        {.file = path,
         .cause = "it is not text, but a model, a log or the like",
         .remedy = "Name the folder that holds the text: such files in it are passed over."});
  }
  return ListFiles(paths);
}

ByteSource::ByteSource(const std::string& path, WorkerPool* pool) : pool_(pool) {
  Unwrap(std::make_unique<FileStream>(path, std::nullopt));
  packed_ = layers_.size() > 1 || layers_[0].archive;
}

ByteSource::ByteSource(const std::string& path, Interval bytes) {
  layers_.push_back({std::make_unique<FileStream>(path, bytes)});
}

ByteSource::~ByteSource() {
  while (!layers_.empty()) layers_.pop_back();
}

void ByteSource::Unwrap(std::unique_ptr<ByteStream> stream) {
  const std::size_t before = layers_.size();
  for (; stream; stream = Decompressed(member(), pool_)) {
    if (layers_.size() == kMostLayers) {
      throw InputError({.file = stream->name(),
                        .cause = fmt::format("it is packed {} times over", kMostLayers)});
    }
    layers_.push_back({std::move(stream)});
  }
  layers_.back().archive = OpenArchive(member());
  if (!layers_.back().archive) RefuseStub(member(), layers_.size() > before + 1);
}

bool ByteSource::NextMember() {
  const bool first = !std::exchange(started_, true);
  if (first && !layers_.back().archive) return !member().Block().empty();
  const std::string path = layers_.empty() ? "" : layers_[0].stream->name();
  while (!layers_.empty()) {
    if (!layers_.back().archive) {
      // A checksum stands at the end, which the caller may not have come to.
      while (packed_ && !member().Block().empty()) member().Skip(member().Block().size());
    } else if (auto file = layers_.back().archive->NextFile()) {
      Unwrap(std::move(file));
      if (!layers_.back().archive) return true;
      continue;
    }
    layers_.pop_back();
  }
  if (!first) return false;
  throw InputError({.file = path,
                    .cause = "the archive holds no files, or only hidden ones and HDF5",
                    .remedy = "Unpack it, and name the files that you want."});
}

}  // namespace wordshard
