// wordshard convert.
#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "app/shared_options.h"
#include "wordshard/app/command.h"
#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/cooc/count_formats.h"
#include "wordshard/model/formats.h"
#include "wordshard/text/output_file.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

// ModelFormat's values, and then these.
constexpr int kTriples = static_cast<int>(ModelFormat::kProjector) + 1;
constexpr int kGloveCounts = kTriples + 1;
constexpr int kUnnamed = kGloveCounts + 1;

Vocabulary WithSpacesReplaced(const Vocabulary& vocabulary, const std::string& replacement) {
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
  return replaced;
}

class ConvertCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    option("in", input_, "IN", "Vectors, a counts file, or GloVe's co-occurrence records.");
    option.Positional();
    option.Required();
    option("out", output_, "OUT",
           "The file to write; for projector, the prefix of OUT_tensor.tsv and OUT_metadata.tsv.");
    option.Positional();
    option.Required();
    option.Choice("format", format_,
                  {"hdf5", "word2vec-text", "word2vec-binary", "glove", "fasttext", "projector",
                   "triples", "glove-counts"},
                  "By default hdf5 for a name that ends in .h5, triples for other counts, "
                  "word2vec-binary for .bin, and otherwise word2vec-text. A further .gz, .bz2, "
                  ".xz, .zst, .lz4 or .zip compresses it.");
    option("replace-spaces", replacement_, "TEXT", "What to write for white space within a word.");
    option("vocab-file", vocabulary_path_, "FILE",
           "GloVe's vocabulary file: written with glove-counts, and read with GloVe's records.");
    option("block-size", block_size_, {1, 65'536}, "For counts made from GloVe's records.");
  }

  void Settle(OptionSet& /*parsed*/) override {
    const bool from_counts = Hdf5File::IsHdf5(input_) && Hdf5File::Open(input_).kind() == "counts";
    if (format_ == kUnnamed) format_ = FormatByName(from_counts);
    if (format_ == static_cast<int>(ModelFormat::kHdf5) && UnpackedName(output_) != output_) {
      throw Error("HDF5 cannot be read from a compressed file. Name the output '{}'.",
                  UnpackedName(output_));
    }
    if (from_counts != (format_ >= kTriples)) {
      throw Error("counts files convert to triples or glove-counts, and nothing else does.");
    }
  }

  [[nodiscard]] FileUses Files() const override {
    FileUses files;
    files.Reads("IN", input_);
    if (format_ == kGloveCounts) {
      files.Writes("--vocab-file", vocabulary_path_);
    } else {
      files.Reads("--vocab-file", vocabulary_path_);
    }
    if (format_ != static_cast<int>(ModelFormat::kProjector)) return files.Writes("OUT", output_);
    for (const char* ending : kProjectorEndings) files.Writes("OUT", output_ + ending);
    return files;
  }

  int Run(const OptionSet& /*parsed*/) override {
    if (format_ >= kTriples) {
      ExportCounts();
    } else if (!vocabulary_path_.empty()) {
      if (format_ != static_cast<int>(ModelFormat::kHdf5)) {
        throw Error("GloVe's records convert only to hdf5. Name the output COUNTS.h5.");
      }
      ImportGloveCounts(input_, vocabulary_path_, block_size_, output_);
    } else {
      ExportVectors(static_cast<ModelFormat>(format_));
    }
    return EXIT_SUCCESS;
  }

 private:
  [[nodiscard]] int FormatByName(bool from_counts) const {
    const std::string ending =
        AsciiLower(std::filesystem::path(UnpackedName(output_)).extension().string());
    if (ending == ".h5" || ending == ".hdf5") return static_cast<int>(ModelFormat::kHdf5);
    if (from_counts) return kTriples;
    return static_cast<int>(ending == ".bin" ? ModelFormat::kWord2vecBinary
                                             : ModelFormat::kWord2vecText);
  }

  void ExportCounts() const {
    const CountsFile counts(input_);
    if (format_ == kTriples) return WriteTriples(counts, output_);
    if (vocabulary_path_.empty()) {
      throw Error("glove-counts writes two files. Name the second with --vocab-file.");
    }
    WriteGloveCounts(counts, output_, vocabulary_path_);
  }

  void ExportVectors(ModelFormat format) const {
    const bool whole = format == ModelFormat::kHdf5 || format == ModelFormat::kFastText;
    Model model = LoadModel(input_, whole ? ModelParts::kAll : ModelParts::kVectors);
    if (!replacement_.empty())
      model.vocabulary = WithSpacesReplaced(model.vocabulary, replacement_);
    if (format != ModelFormat::kHdf5 || !Hdf5File::IsHdf5(input_)) {
      return SaveModel(model, format, output_);
    }
    Hdf5File file = Hdf5File::Create(output_, "model");
    model.Write(file);
    file.CopyRestOf(Hdf5File::Open(input_));
    file.Commit();
  }

  std::string input_;
  std::string output_;
  int format_ = kUnnamed;
  std::string replacement_;
  std::string vocabulary_path_;
  int block_size_ = CountingOptions().block_size;
};

}  // namespace

std::unique_ptr<Command> MakeConvertCommand() { return std::make_unique<ConvertCommand>(); }

}  // namespace wordshard
