#include "wordshard/text/output_file.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

struct Packing {
  std::string_view ending;
  int filter;
  int format = ARCHIVE_FORMAT_RAW;
};

const Packing* PackingOf(const std::string& path) {
  static constexpr std::array<Packing, 6> kPackings = {
      {{".gz", ARCHIVE_FILTER_GZIP},
       {".bz2", ARCHIVE_FILTER_BZIP2},
       {".xz", ARCHIVE_FILTER_XZ},
       {".zst", ARCHIVE_FILTER_ZSTD},
       {".lz4", ARCHIVE_FILTER_LZ4},
       {".zip", ARCHIVE_FILTER_NONE, ARCHIVE_FORMAT_ZIP}}};
  const std::string ending = AsciiLower(std::filesystem::path(path).extension().string());
  const auto* found = std::ranges::find(kPackings, ending, &Packing::ending);
  return found != kPackings.end() ? found : nullptr;
}

}  // namespace

std::string UnpackedName(const std::string& path) {
  const Packing* packing = PackingOf(path);
  return path.substr(0, path.size() - (packing != nullptr ? packing->ending.size() : 0));
}

OutputFile::OutputFile(const std::string& path, bool compress)
    : path_(path), file_(path), packer_(nullptr, archive_write_free) {
  const std::filesystem::path inner = std::filesystem::path(UnpackedName(path)).filename();
  if (inner.extension() == ".tar" || inner.extension() == ".tgz") {
    throw Error("cannot write '{}': one file needs no tar. End its name in .gz or .zip.", path);
  }
  const Packing* packing = PackingOf(path);
  if (packing == nullptr || !compress) return;
  packer_.reset(archive_write_new());
  archive* packer = packer_.get();
  Check(archive_write_add_filter(packer, packing->filter) == ARCHIVE_OK &&
        archive_write_set_format(packer, packing->format) == ARCHIVE_OK);
  archive_write_set_bytes_in_last_block(packer, 1);
  archive_write_set_filter_option(packer, "gzip", "timestamp",
                                  nullptr);  // Equal runs, equal files.
  const auto write = [](archive* /*packer*/, void* self, const void* data,
                        std::size_t size) -> la_ssize_t {
    OutputFile& output = *static_cast<OutputFile*>(self);
    try {
      output.file_.Write({static_cast<const std::byte*>(data), size});
    } catch (...) {  // It must not pass through C.
      output.failure_ = std::current_exception();
    }
    return output.failure_ ? -1 : static_cast<la_ssize_t>(size);
  };
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(),
                             packing->format == ARCHIVE_FORMAT_ZIP ? inner.c_str() : "");
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  Check(archive_write_open(packer, this, nullptr, write, nullptr) == ARCHIVE_OK &&
        archive_write_header(packer, entry.get()) >= ARCHIVE_WARN);
}

OutputFile::~OutputFile() = default;

void OutputFile::Check(bool succeeded) const {
  if (failure_) std::rethrow_exception(failure_);
  if (succeeded) return;
  const char* cause = archive_error_string(packer_.get());
  throw Error("cannot write '{}': {}.", path_, cause != nullptr ? cause : "compressing failed");
}

void OutputFile::Write(std::span<const std::byte> bytes) {
  if (!packer_) return file_.Write(bytes);
  Check(bytes.empty() || archive_write_data(packer_.get(), bytes.data(), bytes.size()) >= 0);
}

void OutputFile::Commit() {
  if (packer_) Check(archive_write_close(packer_.get()) == ARCHIVE_OK);
  file_.Commit();
}

}  // namespace wordshard
