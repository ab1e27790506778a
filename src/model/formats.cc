#include "wordshard/model/formats.h"

#include <algorithm>
#include <cstring>

#include "model/peer_formats.h"
#include "wordshard/base/copy.h"
#include "wordshard/base/machine.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

void CheckWordsHaveNoSpace(const Vocabulary& vocabulary) {
  for (WordId id = 0; id < vocabulary.size(); ++id) {
    const std::string_view word = vocabulary.word(id);
    if (!word.empty() && std::ranges::none_of(word, IsAsciiSpace)) continue;
    throw Error(
        "the word '{}' is empty or holds white space, so this format could not give it back. "
        "Keep the model as HDF5, or use --replace-spaces.",
        word);
  }
}

Model ReadPeerFile(const std::string& path, ModelParts parts, const LoadOptions& options) {
  ByteReader reader(path);
  const std::string_view start = reader.Peek(sizeof(kFastTextMagic));
  if (start == "\x89HDF") {
    throw InputError({.file = path,
                      .cause = "HDF5 cannot be read from a compressed file or a pipe",
                      .remedy = "Unpack it first."});
  }
  const bool fasttext = start.size() == sizeof(kFastTextMagic) &&
                        std::memcmp(start.data(), &kFastTextMagic, start.size()) == 0;
  if (!fasttext && start.size() == 4 && start[3] == '\0') {
    throw InputError({.file = path,
                      .cause = "it is not a format that we read. It may have fastText's early "
                               "layout, from before 2017, or be UTF-16 text",
                      .remedy = "Use the .vec file that came with it, or save it as UTF-8."});
  }
  Model model =
      fasttext ? ReadFastText(reader, parts, options.max_vocab) : ReadWordRows(reader, options);
  // Looking for another member would unpack all the words that were not wanted.
  if (std::ssize(model.vocabulary) != options.max_vocab) reader.CheckOnlyMember();
  return model;
}

}  // namespace

std::span<float> MatrixBuilder::AddRow() {
  if (pieces_.empty() || rows_in_last_ == pieces_.back().rows()) {
    constexpr std::size_t kLargestPiece = std::size_t{1} << 23;  // Values.
    pieces_.emplace_back(std::min(rows_ + 1, DivideRoundingUp(kLargestPiece, columns_)), columns_);
    rows_in_last_ = 0;
  }
  ++rows_;
  return pieces_.back().row(rows_in_last_++);
}

Matrix MatrixBuilder::Finish() && {
  if (!pieces_.empty() && pieces_[0].rows() == rows_) return std::move(pieces_[0]);
  Matrix whole(rows_, columns_);
  std::size_t done = 0;
  for (Matrix& piece : pieces_) {
    const std::size_t count = std::min(piece.rows(), rows_ - done);
    if (count == 0) break;
    CopyRange(piece.view().Slice(0, count).padded(), whole.row(done).data());
    done += count;
    piece = {};
  }
  return whole;
}

void ReadBinaryRow(ByteReader& reader, std::span<float> row, std::string_view what) {
  reader.Read(std::as_writable_bytes(row), what);
  if (!AllFinite({row.data(), 1, row.size()})) {
    throw reader.Fault(0, fmt::format("{} holds a value that is not a finite number", what),
                       "The file is damaged, or its training diverged.");
  }
}

int LoadOptions::ThreadCount() const { return threads > 0 ? threads : UsableCpuCount(); }

Model LoadOptions::Load(const std::string& path, ModelParts parts,
                        const std::function<void(std::string_view)>& tell) const {
  Model model = Hdf5File::IsHdf5(path)
                    ? Model::Read(Hdf5File::Open(path), parts, max_vocab, ThreadCount())
                    : ReadPeerFile(path, parts, *this);
  for (const std::string& note : model.notes) tell(note);
  return model;
}

Model LoadModel(const std::string& path, ModelParts parts,
                const std::function<void(std::string_view)>& tell) {
  return LoadOptions().Load(path, parts, tell);
}

void SaveModel(const Model& model, ModelFormat format, const std::string& path) {
  if (format == ModelFormat::kHdf5) {
    Hdf5File file = Hdf5File::Create(path, "model");
    model.Write(file);
    return file.Commit();
  }
  CheckWordsHaveNoSpace(model.vocabulary);
  if (format == ModelFormat::kProjector) return WriteProjector(model, path);
  OutputFile file(path);
  if (format == ModelFormat::kFastText) {
    WriteFastText(model, file);
  } else {
    WriteWordRows(model, format, file);
  }
  file.Commit();
}

}  // namespace wordshard
