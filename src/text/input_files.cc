#include "wordshard/text/input_files.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "wordshard/base/error.h"
#include "wordshard/store/own_files.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

// Such as .git, .DS_Store and the ._name twins that macOS adds to archives.
bool IsHidden(const fs::path& path) { return path.filename().string().starts_with('.'); }

std::vector<std::string> FilesBeneath(const std::string& folder) {
  std::vector<std::string> files;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink),
       end;
       entry != end; ++entry) {
    if (IsHidden(entry->path()) || IsOwnFile(entry->path())) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory()) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

gzFile OpenForReading(const std::string& path) {
  if (fs::is_directory(path)) throw Error("cannot read '{}': it is a folder.", path);
  gzFile file = path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe");
  if (file == nullptr) throw SystemError("read", path);
  return file;
}

}  // namespace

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

ByteSource::ByteSource(std::string path)
    : path_(std::move(path)),
      name_(path_),
      file_(OpenForReading(path_), gzclose),
      block_(1 << 16, '\0'),
      archive_(archive_read_new(), archive_read_free) {
  // Not "all": some of libarchive's formats, such as mtree and uuencode, look like ordinary text.
  for (const auto support : {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                             archive_read_support_filter_zstd, archive_read_support_filter_lz4,
                             archive_read_support_format_zip, archive_read_support_format_tar,
                             archive_read_support_format_empty, archive_read_support_format_raw}) {
    support(archive_.get());
  }
  const auto read_block = [](archive* /*reader*/, void* self, const void** block) -> la_ssize_t {
    ByteSource& source = *static_cast<ByteSource*>(self);
    *block = source.block_.data();
    return source.ReadFile(source.block_);
  };
  if (archive_read_open(archive_.get(), this, nullptr, read_block, nullptr) != ARCHIVE_OK) {
    FailUnpacking();
  }
}

ByteSource::ByteSource(std::string path, Interval bytes)
    : path_(std::move(path)),
      name_(path_),
      file_(OpenForReading(path_), gzclose),
      archive_(nullptr, archive_read_free),
      range_(bytes),
      offset_(bytes.begin) {
  // Asking first lets zlib see that the file is plain, and so seek rather than read up to there.
  if (gzdirect(file_.get()) == 0 ||
      gzseek(file_.get(), static_cast<z_off_t>(offset_), SEEK_SET) < 0) {
    throw SystemError("read", path_);
  }
}

ByteSource::~ByteSource() = default;

std::int64_t ByteSource::ReadFile(std::span<char> buffer) {
  const std::size_t read = gzfread(buffer.data(), 1, buffer.size(), file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  return status == Z_OK ? static_cast<std::int64_t>(read) : -1;
}

void ByteSource::FailUnpacking() const {
  int status = Z_OK;
  const std::string_view message = gzerror(file_.get(), &status);  // "path: cause".
  const char* cause =
      status != Z_OK ? &message[message.rfind(':') + 2] : archive_error_string(archive_.get());
  throw InputError({.file = name_,
                    .cause = fmt::format("cannot unpack it: {}", cause ? cause : "it ends early"),
                    .remedy = "If it is damaged or cut short, copy it again."});
}

bool ByteSource::NextMember() {
  if (range_) return !std::exchange(started_, true);
  while (true) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return false;
    if (status < ARCHIVE_WARN) FailUnpacking();
    offset_ = 0;
    if (archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW) return true;
    const char* member = archive_entry_pathname(entry);  // Null if the locale cannot spell it.
    name_ = fmt::format("{}({})", path_, member ? member : "?");
    if (archive_entry_filetype(entry) == AE_IFREG && !(member && IsHidden(member))) return true;
  }
}

std::size_t ByteSource::Read(std::span<char> buffer) {
  std::size_t filled = 0;
  if (range_) {
    const std::size_t wanted = std::min<std::uint64_t>(buffer.size(), range_->end - offset_);
    const std::int64_t read = ReadFile(buffer.first(wanted));
    if (read < 0) throw SystemError("read", path_);
    filled = read;
    if (filled < wanted) throw Error("'{}' grew shorter while it was being read.", path_);
  }
  while (!range_ && filled < buffer.size()) {
    const la_ssize_t read =
        archive_read_data(archive_.get(), &buffer[filled], buffer.size() - filled);
    if (read < 0) FailUnpacking();
    if (read == 0) break;
    filled += read;
  }
  offset_ += filled;
  return filled;
}

bool ByteSource::packed() const {
  return !range_ && (gzdirect(file_.get()) == 0 ||
                     archive_filter_code(archive_.get(), 0) != ARCHIVE_FILTER_NONE ||
                     archive_format(archive_.get()) != ARCHIVE_FORMAT_RAW);
}

}  // namespace wordshard
