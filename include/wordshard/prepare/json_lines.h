// Takes the text out of the lines of JSON Lines files.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace wordshard {

class JsonField {
 public:
  explicit JsonField(std::string name) : name_(std::move(name)) {}

  // An empty line, a null or a line without the field gives no text. `file` and `number` place
  // errors. Safe from several threads.
  [[nodiscard]] std::string TextOf(std::string_view line, const std::string& file,
                                   std::uint64_t number);
  // Says how many lines lacked the field. Throws if all did.
  void Report() const;

 private:
  std::string name_;
  std::atomic<std::uint64_t> with_field_ = 0;
  std::mutex mutex_;  // For the rest.
  std::uint64_t without_field_ = 0;
  std::pair<std::string, std::uint64_t> first_without_;  // Its file and line,
  std::string first_fields_;                             // and the fields that it has.
};

}  // namespace wordshard
