// The model that a run goes on from.
#pragma once

#include <optional>
#include <string_view>

#include "wordshard/model/model.h"

namespace wordshard {

struct Start {
  const Model* model = nullptr;  // Null for a fresh run. It must outlive the method.
  bool frozen = false;           // Whether its words keep their vectors.
  bool counted = false;          // Whether the vocabulary's counts include the model's.

  // The word's row in the model.
  [[nodiscard]] std::optional<WordId> Find(std::string_view word) const {
    return model != nullptr ? model->vocabulary.Find(word) : std::nullopt;
  }
};

}  // namespace wordshard
