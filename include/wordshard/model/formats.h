// Models in the files of word2vec, fastText, GloVe, gensim and the Embedding Projector.
#pragma once

#include <array>
#include <functional>
#include <string>

#include "wordshard/base/progress.h"
#include "wordshard/model/model.h"

namespace wordshard {

// Tells the format from the contents. All but HDF5 may be compressed. `tell` gets the model's
// notes.
[[nodiscard]] Model LoadModel(const std::string& path, ModelParts parts = ModelParts::kSubwords,
                              const std::function<void(std::string_view)>& tell = Say);

enum class ModelFormat { kHdf5, kWord2vecText, kWord2vecBinary, kGlove, kFastText, kProjector };

inline constexpr std::array kProjectorEndings = {"_tensor.tsv", "_metadata.tsv"};

// Refuses a model that the format cannot give back. For kProjector, `path` is a prefix for those
// endings. A name that ends in .gz or the like is compressed.
void SaveModel(const Model& model, ModelFormat format, const std::string& path);

}  // namespace wordshard
