#include "wordshard/model/conversion.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/output_file.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

void ReplaceSpaces(Vocabulary& vocabulary, const std::string& replacement) {
  if (replacement.empty()) return;
  Vocabulary replaced;
  for (WordId id = 0; id < vocabulary.size(); ++id) {
    std::string word;
    for (const char c : vocabulary.word(id))
      word += IsAsciiSpace(c) ? replacement : std::string(1, c);
    if (const WordId first = replaced.Add(word, vocabulary.counts()[id]); first != id) {
      throw Error("'{}' and '{}' would both become '{}'. Choose another --replace-spaces.",
                  vocabulary.word(first), vocabulary.word(id), word);
    }
  }
  vocabulary = std::move(replaced);
}

std::string EndingOf(const std::string& path) {
  return AsciiLower(std::filesystem::path(UnpackedName(path)).extension().string());
}

}  // namespace

std::vector<std::string> ModelFormatNames() {
  return {"hdf5", "word2vec-text", "word2vec-binary", "glove", "fasttext", "projector"};
}

ModelFormat FormatByName(const std::string& path) {
  const std::string ending = EndingOf(path);
  if (ending == ".h5" || ending == ".hdf5") return ModelFormat::kHdf5;
  return ending == ".bin" ? ModelFormat::kWord2vecBinary : ModelFormat::kWord2vecText;
}

void CheckHdf5Name(const std::string& output) {
  constexpr auto kOtherEndings = std::to_array<std::string_view>(
      {".vec", ".bin", ".txt", ".tsv", ".csv", ".json", ".ftz", ".kv", ".npy", ".npz"});
  if (UnpackedName(output) == output && std::ranges::count(kOtherEndings, EndingOf(output)) == 0) {
    return;
  }
  throw Error(
      "the output is HDF5, but '{}' names another format. End its name in .h5. Other formats come "
      "from 'convert', or from Model.save in Python.",
      output);
}

void Conversion::Check() const {
  if (format != ModelFormat::kHdf5 || UnpackedName(output) == output) return;
  throw Error("HDF5 cannot be read from a compressed file. Name the output '{}'.",
              UnpackedName(output));
}

void Conversion::Save(const Model& model) const {
  if (space_replacement.empty()) return SaveModel(model, format, output);
  Model copy = model.Copy(takes_all_parts() ? ModelParts::kAll : ModelParts::kVectors);
  ReplaceSpaces(copy.vocabulary, space_replacement);
  SaveModel(copy, format, output);
}

void Conversion::Convert(const std::string& input, const LoadOptions& loading,
                         const std::function<void(std::string_view)>& tell) const {
  Model model =
      loading.Load(input, takes_all_parts() ? ModelParts::kAll : ModelParts::kVectors, tell);
  ReplaceSpaces(model.vocabulary, space_replacement);
  if (format != ModelFormat::kHdf5 || !Hdf5File::IsHdf5(input)) {
    return SaveModel(model, format, output);
  }
  const Hdf5File source = Hdf5File::Open(input);
  Hdf5File file = Hdf5File::Create(output, "model");
  model.Write(file);
  // Scores of all the words do not hold for the first few, so an empty group takes their place.
  const bool cut = loading.max_vocab > 0 && model.vocabulary.size() < source.Shape("words").at(0);
  if (cut && source.Has("evaluation")) file.WriteAttributes({}, "evaluation");
  file.CopyRestOf(source);
  file.Commit();
}

}  // namespace wordshard
