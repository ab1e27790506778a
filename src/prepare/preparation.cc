#include "wordshard/prepare/preparation.h"

#include <utility>

#include "wordshard/base/error.h"
#include "wordshard/base/progress.h"
#include "wordshard/prepare/dump_splitter.h"
#include "wordshard/prepare/json_lines.h"
#include "wordshard/prepare/phrases.h"
#include "wordshard/text/decoder.h"
#include "wordshard/text/input_files.h"
#include "wordshard/text/paragraphs.h"

namespace wordshard {
namespace {

// The most that is held while waiting for white space or, in JSON Lines, for a line's end.
constexpr std::size_t kLongestStretch = 64 << 20;

class SourceReader {
 public:
  SourceReader(const PrepareOptions& options, OutputFile& file, WorkerPool& pool)
      : options_(options),
        pool_(pool),
        decoder_(options.decoding, kCorpusDecodingRemedy),
        json_(options.field),
        writer_(file, options.rules, options.form, pool) {}

  void Read(ByteStream& source) {
    switch (options_.source) {
      case PrepareOptions::Source::kText:
        return ReadText(source);
      case PrepareOptions::Source::kWikipedia:
        return ReadDump(source);
      case PrepareOptions::Source::kJsonLines:
        return ReadJsonLines(source);
    }
  }

  // Says what was kept and dropped, and returns the number of tokens.
  std::uint64_t Finish() {
    writer_.Finish();
    if (options_.source == PrepareOptions::Source::kWikipedia) {
      Say(fmt::format("kept {} articles, and left out {} redirects and other pages", articles_,
                      other_pages_));
    }
    if (overlong_pages_ > 0) {
      Say(fmt::format("dropped {} pages longer than {}", overlong_pages_,
                      FormatBytes(WikiDumpReader::kLongestPage)));
    }
    json_.Report();
    SayRepairs(writer_.overlong_tokens(), decoder_.replaced());
    return writer_.tokens();
  }

 private:
  // Passes on the text in stretches that each end with one of `ends`, the last with a line end.
  void Cut(ByteStream& source, std::string_view ends, const char* what,
           const std::function<void(std::string)>& take) {
    std::string held;
    decoder_.Decode(source, [&](std::string_view text) {
      const std::size_t whole = text.find_last_of(ends) + 1;
      if (whole > 0) take(std::exchange(held, "").append(text.substr(0, whole)));
      held += text.substr(whole);
      if (held.size() <= kLongestStretch) return;
      throw InputError({.file = source.name(),
                        .cause = fmt::format("it runs for more than {} without {}",
                                             FormatBytes(kLongestStretch), what)});
    });
    take(held + '\n');
  }

  void ReadText(ByteStream& source) {
    ParagraphJoiner joiner;
    Cut(source, " \t\r\n", "a space or a line end", [&](std::string text) {
      if (options_.rules.paragraphs) text = joiner.Join(text);
      const std::size_t bytes = text.size();
      writer_.Add(bytes, [text = std::move(text)] { return text; });
    });
    writer_.Add(1, [] { return "\n"; });
  }

  // A whole text, with its last line ended.
  [[nodiscard]] std::string AsLines(const std::string& text) const {
    return (options_.rules.paragraphs ? std::string(ParagraphJoiner().Join(text)) : text) + '\n';
  }

  void ReadJsonLines(ByteStream& source) {
    std::uint64_t lines_before = 0;
    Cut(source, "\n", "a line end", [&](std::string lines) {
      const std::uint64_t first = lines_before + 1;
      const std::size_t bytes = lines.size();
      lines_before += std::ranges::count(lines, '\n');
      writer_.Add(bytes, [lines = std::move(lines), first, file = source.name(), this] {
        std::string text;
        std::uint64_t number = first;
        for (std::size_t begin = 0, end = 0; begin < lines.size(); begin = end + 1) {
          end = lines.find_first_of("\r\n", begin);
          text += AsLines(
              json_.TextOf(std::string_view(lines).substr(begin, end - begin), file, number));
          number += lines[end] == '\n' ? 1 : 0;
        }
        return text;
      });
    });
  }

  void ReadDump(ByteStream& source) {
    DumpSplitter dump(source.name(), pool_, [&](WikiDumpReader::Article article) {
      ++articles_;
      const std::size_t bytes = article.title.size() + article.markup.size();
      writer_.Add(bytes, [this, article = std::move(article)] {
        return article.title + '\n' + AsLines(StripWikiMarkup(article.markup, *article.site));
      });
    });
    decoder_.Decode(source, [&](std::string_view xml) { dump.Feed(xml); });
    dump.Finish();
    other_pages_ += dump.other_pages();
    overlong_pages_ += dump.overlong_pages();
  }

  const PrepareOptions& options_;
  WorkerPool& pool_;
  Decoder decoder_;
  JsonField json_;
  std::uint64_t articles_ = 0;
  std::uint64_t other_pages_ = 0;
  std::uint64_t overlong_pages_ = 0;
  CorpusWriter writer_;  // Last, since its threads use the rest until it is destroyed.
};

}  // namespace

void PrepareCorpus(std::span<const std::string> paths, const PrepareOptions& options, int threads,
                   const std::string& output) {
  const std::vector<std::string> files = ListCorpus(paths);
  auto file = std::make_unique<OutputFile>(output, options.phrase_passes == 0);
  WorkerPool pool(threads);
  SourceReader reader(options, *file, pool);
  for (const std::string& path : files) {
    for (ByteSource source(path, &pool); source.NextMember();) reader.Read(source.member());
  }
  std::uint64_t tokens = reader.Finish();
  if (tokens == 0) throw Error("the corpus is empty: it holds no words.");
  for (int pass = 1; pass <= options.phrase_passes; ++pass) {
    file->file().Flush();
    auto next = std::make_unique<OutputFile>(output, pass == options.phrase_passes);
    const std::uint64_t joined = JoinPhrases(file->file().temporary_path(), options.min_count,
                                             options.phrase_threshold, *next);
    Say(fmt::format("pass {} joined {} pairs", pass, joined));
    tokens -= joined;
    file = std::move(next);
  }
  file->Commit();
  Say(fmt::format("wrote {} tokens to '{}'", tokens, output));
}

}  // namespace wordshard
