// Writes files with a row for each word: word2vec's, GloVe's and the Projector's.
#include <fmt/compile.h>

#include "model/peer_formats.h"
#include "wordshard/base/machine.h"
#include "wordshard/base/parallel.h"
#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

// Threads turn stretches of rows into text while the last ones are written.
void WriteRows(const Model& model, OutputFile& file,
               const std::function<void(WordId, std::string&)>& append_row) {
  constexpr std::size_t kValuesInPiece = std::size_t{1} << 15;
  const int threads = UsableCpuCount();
  const std::size_t rows_in_piece = DivideRoundingUp(kValuesInPiece, model.dim());
  std::vector<std::string> ready(8 * static_cast<std::size_t>(threads));
  std::vector<std::string> next(ready.size());
  const auto write_ready = [&] {
    for (const std::string& piece : ready) {
      if (!piece.empty()) file.Write(piece);
    }
  };
  const std::size_t rows = model.vocabulary.size();
  for (std::size_t first = 0; first < rows; first += next.size() * rows_in_piece) {
    ParallelFor(threads, 1 + next.size(), [&](std::size_t task, int /*thread*/) {
      if (task == 0) return write_ready();
      std::string piece = std::move(next[task - 1]);  // Neighbouring strings share a cache line.
      piece.clear();
      const std::size_t end = std::min(rows, first + task * rows_in_piece);
      for (std::size_t row = first + (task - 1) * rows_in_piece; row < end; ++row) {
        append_row(static_cast<WordId>(row), piece);
      }
      next[task - 1] = std::move(piece);
    });
    ready.swap(next);
  }
  write_ready();
}

}  // namespace

void AppendNumbers(std::span<const float> values, char separator, std::string& text) {
  constexpr std::size_t kLongestNumber = 20;
  const std::size_t start = text.size();
  text.resize(start + values.size() * kLongestNumber);
  char* end = &text[start];
  for (const float value : values) {
    end = fmt::format_to(end, FMT_COMPILE("{}"), value);
    *end++ = separator;
  }
  text.resize(end - text.data());
  text.back() = '\n';
}

void WriteWordRows(const Model& model, ModelFormat format, OutputFile& file) {
  if (format != ModelFormat::kGlove) {
    file.Write(fmt::format("{} {}\n", model.vocabulary.size(), model.dim()));
  } else if (model.dim() == 1 && ParseNumber<std::uint64_t>(model.vocabulary.word(0))) {
    throw Error("this model's first row would read as a header. Use --format word2vec-text.");
  }
  WriteRows(model, file, [&](WordId id, std::string& text) {
    const std::span<const float> vector = model.vectors.row(id);
    text.append(model.vocabulary.word(id)) += ' ';
    if (format != ModelFormat::kWord2vecBinary) return AppendNumbers(vector, ' ', text);
    text.append(reinterpret_cast<const char*>(vector.data()), vector.size_bytes()) += '\n';
  });
}

void WriteProjector(const Model& model, const std::string& prefix) {
  if (model.dim() < 2) throw Error("the Embedding Projector needs at least 2 dimensions.");
  OutputFile tensor(prefix + kProjectorEndings[0]);
  OutputFile metadata(prefix + kProjectorEndings[1]);
  WriteRows(model, tensor, [&](WordId id, std::string& text) {
    AppendNumbers(model.vectors.row(id), '\t', text);
  });
  WriteRows(model, metadata,
            [&](WordId id, std::string& text) { text.append(model.vocabulary.word(id)) += '\n'; });
  tensor.Commit();
  metadata.Commit();
}

}  // namespace wordshard
