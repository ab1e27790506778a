// wordshard embed.
#include <cstdlib>

#include "app/input_lines.h"
#include "app/shared_options.h"
#include "wordshard/app/command.h"
#include "wordshard/base/error.h"
#include "wordshard/base/parallel.h"
#include "wordshard/model/embedding.h"
#include "wordshard/model/formats.h"

namespace wordshard {
namespace {

class EmbedCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    DeclareVectors(option, path_);
    options_.Declare(option);
    option("json", json_, "Print each vector as a JSON object on one line.");
    loading_.Declare(option);
    DeclareThreads(option, loading_.threads);
  }

  [[nodiscard]] FileUses Files() const override { return FileUses().Reads("VECTORS", path_); }

  int Run(const OptionSet& /*parsed*/) override {
    constexpr std::size_t kLinesAtOnce = 4096;
    const Model model = loading_.Load(path_);
    const int threads = loading_.ThreadCount();
    Embedder embedder(model, threads);
    InputLines input;
    std::size_t count = 0;
    std::size_t without_words = 0;
    for (auto lines = input.Next(); !lines.empty(); lines = input.Next()) {
      std::vector<Embedder::Text> texts;
      for (std::size_t i = 0; i < lines.size(); ++i) {
        CheckText(lines[i], ++count);
        texts.emplace_back(std::move(lines[i]));
        if (texts.size() < kLinesAtOnce && i + 1 < lines.size()) continue;
        const Embedder::Result result = embedder.Embed(texts, options_);
        without_words += result.without_words;
        PrintRows(result.vectors, threads);
        texts.clear();
      }
    }
    if (without_words > 0) {
      Say(fmt::format("{} of {} lines have no word with a vector, and got zeros.", without_words,
                      count));
    }
    return EXIT_SUCCESS;
  }

 private:
  static void CheckText(const std::string& line, std::size_t number) {
    if (IsValidUtf8(line) && line.find('\0') == line.npos) return;
    throw InputError({.file = "standard input",
                      .line = number,
                      .cause = "this is not UTF-8 text",
                      .remedy = "Unpack or convert it first, as with iconv."});
  }

  void PrintRows(const Matrix& vectors, int threads) const {
    std::vector<std::string> lines(vectors.rows());
    ParallelFor(threads, lines.size(), [&](std::size_t i, int /*thread*/) {
      std::string line = json_ ? R"({"vector": [)" : "";
      AppendNumbers(vectors.row(i), json_ ? ',' : ' ', line);
      if (json_) line.insert(line.size() - 1, "]}");
      lines[i] = std::move(line);
    });
    std::string text;
    for (const std::string& line : lines) text += line;
    Print(text);
  }

  std::string path_;
  EmbeddingOptions options_;
  LoadOptions loading_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeEmbedCommand() { return std::make_unique<EmbedCommand>(); }

}  // namespace wordshard
