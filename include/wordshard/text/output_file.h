// A file that is written whole or not at all, and compressed if its name says so.
#pragma once

#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "wordshard/store/atomic_file.h"

struct archive;

namespace wordshard {

// Without a last ending of .gz, .bz2, .xz, .zst, .lz4 or .zip, in any case.
[[nodiscard]] std::string UnpackedName(const std::string& path);

class OutputFile {
 public:
  explicit OutputFile(const std::string& path) : OutputFile(path, true) {}
  // `compress` is false for a draft, which is read back from file() and never committed.
  OutputFile(const std::string& path, bool compress);
  ~OutputFile();

  void Write(std::span<const std::byte> bytes);
  void Write(std::string_view text) { Write(std::as_bytes(std::span(text))); }
  void Commit();
  [[nodiscard]] AtomicFile& file() { return file_; }

 private:
  void Check(bool succeeded) const;

  std::string path_;
  AtomicFile file_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> packer_;  // Null for a plain file.
};

}  // namespace wordshard
