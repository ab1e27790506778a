// The file that a training run has written.
#pragma once

#include <string>

#include "wordshard/model/model.h"

namespace wordshard {

class TrainedModel {
 public:
  // Its file is `output`. If that is empty, the file is in a new, private folder within `scratch`,
  // which lasts as long as this object.
  TrainedModel(std::string output, const std::string& scratch);
  TrainedModel(TrainedModel&& other) noexcept;
  ~TrainedModel();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Model Load(ModelParts parts = ModelParts::kSubwords) const;

  std::string evaluation;  // The tables of scores, if test sets were named. On the last rank.

 private:
  std::string path_;
  std::string temporary_folder_;
};

}  // namespace wordshard
