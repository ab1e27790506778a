// Temporary files and error messages for tests.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace wordshard {

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] std::string path() const { return path_; }
  [[nodiscard]] std::string operator/(std::string_view name) const { return path_ / name; }
  // Returns the file's path.
  std::string Write(std::string_view name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

[[nodiscard]] std::string ReadWholeFile(const std::string& path);

// The message of the Error that `action` throws, or "(no error)".
[[nodiscard]] std::string ErrorFrom(const std::function<void()>& action);

}  // namespace wordshard
