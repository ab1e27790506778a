// Writes a model again as users ask for it, from `convert` and from Python alike.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wordshard/model/formats.h"

namespace wordshard {

// As --format spells each ModelFormat.
[[nodiscard]] std::vector<std::string> ModelFormatNames();
// By the ending, before any of a compressor.
[[nodiscard]] ModelFormat FormatByName(const std::string& path);
// For a command that writes only HDF5: throws if the name promises another format.
void CheckHdf5Name(const std::string& output);

struct Conversion {
  std::string output;
  ModelFormat format = ModelFormat::kHdf5;
  std::string space_replacement;  // Empty to leave words as they are.

  // Throws if the output could not be read back.
  void Check() const;
  // Whether the format holds more than ModelParts::kVectors.
  [[nodiscard]] bool takes_all_parts() const {
    return format == ModelFormat::kHdf5 || format == ModelFormat::kFastText;
  }
  void Save(const Model& model) const;
  // From HDF5 to HDF5, this keeps the datasets that a Model lacks too.
  void Convert(const std::string& input, const LoadOptions& loading,
               const std::function<void(std::string_view)>& tell = Say) const;
};

}  // namespace wordshard
