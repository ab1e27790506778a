// Looks up a few words in a model's file, without loading its matrices where the format allows.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "wordshard/model/formats.h"

namespace wordshard {

class Excerpts {
 public:
  Excerpts(const std::string& path, const LoadOptions& options);
  ~Excerpts();

  // A model that gives these words, which are valid UTF-8, what the whole one would. It lasts until
  // the next call.
  [[nodiscard]] const Model& For(std::span<const std::string> words);

 private:
  struct OpenFile;
  std::unique_ptr<OpenFile> file_;  // Null once all is loaded.
  Model whole_;
  Model excerpt_;
};

}  // namespace wordshard
