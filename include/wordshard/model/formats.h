// Models in the files of word2vec, fastText, GloVe, gensim and the Embedding Projector.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>

#include "wordshard/base/options.h"
#include "wordshard/base/progress.h"
#include "wordshard/model/model.h"

namespace wordshard {

struct LoadOptions {
  std::int64_t max_vocab = 0;
  int threads = 0;  // By default, as many as there are CPUs to use.

  void Declare(OptionSet& option) {
    option("max-vocab", max_vocab, {0, 2'000'000'000},
           "Load only this many words, from the start of the file; 0 loads all.");
  }
  [[nodiscard]] int ThreadCount() const;
  // Tells the format from the contents. All but HDF5 may be compressed. `tell` gets the model's
  // notes.
  [[nodiscard]] Model Load(const std::string& path, ModelParts parts = ModelParts::kSubwords,
                           const std::function<void(std::string_view)>& tell = Say) const;
};

// With the default options.
[[nodiscard]] Model LoadModel(const std::string& path, ModelParts parts = ModelParts::kSubwords,
                              const std::function<void(std::string_view)>& tell = Say);

enum class ModelFormat { kHdf5, kWord2vecText, kWord2vecBinary, kGlove, kFastText, kProjector };

inline constexpr std::array kProjectorEndings = {"_tensor.tsv", "_metadata.tsv"};

// Refuses a model that the format cannot give back. For kProjector, `path` is a prefix for those
// endings. A name that ends in .gz or the like is compressed.
void SaveModel(const Model& model, ModelFormat format, const std::string& path);

// Ends a line with the values, each as the shortest text that reads back as the same float.
void AppendNumbers(std::span<const float> values, char separator, std::string& text);

}  // namespace wordshard
