// wordshard convert.
#include <cstdlib>

#include "app/shared_options.h"
#include "wordshard/app/command.h"
#include "wordshard/base/error.h"
#include "wordshard/cooc/count_formats.h"
#include "wordshard/model/conversion.h"

namespace wordshard {
namespace {

// ModelFormat's values, and then these.
constexpr int kTriples = static_cast<int>(ModelFormat::kProjector) + 1;
constexpr int kGloveCounts = kTriples + 1;
constexpr int kUnnamed = kGloveCounts + 1;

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
    std::vector<std::string> formats = ModelFormatNames();
    formats.insert(formats.end(), {"triples", "glove-counts"});
    option.Choice("format", format_, formats,
                  "By default hdf5 for a name that ends in .h5, triples for other counts, "
                  "word2vec-binary for .bin, and otherwise word2vec-text. A further .gz, .bz2, "
                  ".xz, .zst, .lz4 or .zip compresses it.");
    option("replace-spaces", replacement_, "TEXT", "What to write for white space within a word.");
    loading_.Declare(option);
    option("vocab-file", vocabulary_path_, "FILE",
           "GloVe's vocabulary file: written with glove-counts, and read with GloVe's records.");
    option("block-size", block_size_, {1, 65'536}, "For counts made from GloVe's records.");
  }

  void Settle(OptionSet& /*parsed*/) override {
    const bool from_counts = Hdf5File::IsHdf5(input_) && Hdf5File::Open(input_).kind() == "counts";
    if (format_ == kUnnamed) {
      const ModelFormat named = FormatByName(output_);
      format_ = from_counts && named != ModelFormat::kHdf5 ? kTriples : static_cast<int>(named);
    }
    if (format_ < kTriples) conversion().Check();
    if (loading_.max_vocab > 0 && (from_counts || !vocabulary_path_.empty())) {
      throw Error("--max-vocab cuts only vectors. Give it to 'count' for fewer words' counts.");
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
      conversion().Convert(input_, loading_);
    }
    return EXIT_SUCCESS;
  }

 private:
  [[nodiscard]] Conversion conversion() const {
    return {output_, static_cast<ModelFormat>(format_), replacement_};
  }

  void ExportCounts() const {
    const CountsFile counts(input_);
    if (format_ == kTriples) return WriteTriples(counts, output_);
    if (vocabulary_path_.empty()) {
      throw Error("glove-counts writes two files. Name the second with --vocab-file.");
    }
    WriteGloveCounts(counts, output_, vocabulary_path_);
  }

  std::string input_;
  std::string output_;
  int format_ = kUnnamed;
  std::string replacement_;
  LoadOptions loading_;
  std::string vocabulary_path_;
  int block_size_ = CountingOptions().block_size;
};

}  // namespace

std::unique_ptr<Command> MakeConvertCommand() { return std::make_unique<ConvertCommand>(); }

}  // namespace wordshard
