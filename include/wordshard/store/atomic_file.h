// Writing a file so that its name always holds either the old contents or all of the new.
#pragma once

#include <cstdio>
#include <span>
#include <string>
#include <string_view>

namespace wordshard {

// A temporary file beside the destination, removed unless it is committed.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  // For a library that opens the file itself, and closes it before Commit.
  [[nodiscard]] const std::string& temporary_path() const { return temporary_path_; }

  // Buffered.
  void Write(std::span<const std::byte> bytes);
  void Write(std::string_view text) { Write(std::as_bytes(std::span(text))); }
  // Lets what has been written be read from the temporary path.
  void Flush();
  // Puts the contents on disk, then gives them the destination's name.
  void Commit();

 private:
  std::string path_;
  std::string destination_;  // So that a link stays a link.
  std::string temporary_path_;
  std::FILE* file_ = nullptr;
  std::size_t slot_ = 0;  // Where RemovePartialFiles finds it.
};

// The absolute path at which writing `path` would put the file, with every link followed.
[[nodiscard]] std::string DestinationOf(const std::string& path);

// Removes the temporary file of every AtomicFile. Safe in a signal handler.
void RemovePartialFiles();

// Throws what writing `path` would throw, and leaves nothing behind.
void CheckWritable(const std::string& path);

}  // namespace wordshard
