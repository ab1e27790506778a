#include "wordshard/study/saved_text.h"

#include <algorithm>
#include <filesystem>

#include "study/content_words.h"
#include "wordshard/loading/corpus_loader.h"
#include "wordshard/study/study_folder.h"
#include "wordshard/text/input_files.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kTokensAtATime = 1 << 20;

// Changes when the text's files do, without reading them.
std::string StampOf(const StudyText& text) {
  std::vector<std::string> files = ListFiles(text.paths);
  files.push_back(text.options.word_list);
  Settings stamps;
  for (const std::string& file : files) {
    if (!fs::is_regular_file(file)) continue;
    stamps[fs::absolute(file)] = fmt::format("{} {}", fs::file_size(file),
                                             fs::last_write_time(file).time_since_epoch().count());
  }
  return Fingerprint(stamps);
}

void ForEachPiece(Interval whole, const std::function<void(std::uint64_t, std::span<Token>)>& use) {
  std::vector<Token> tokens;
  for (std::uint64_t first = whole.begin; first < whole.end; first += kTokensAtATime) {
    tokens.resize(std::min(kTokensAtATime, whole.end - first));
    use(first, tokens);
  }
}

}  // namespace

SavedText::SavedText(const std::string& study_folder, StudyText text) : text_(std::move(text)) {
  Settings name = text_.options.Record();
  name["corpus"] = SettingsOf(text_).at("corpus");
  folder_ = fmt::format("{}/texts/{}", study_folder, Fingerprint(name));
}

std::string SavedText::PartPath(std::size_t part) const {
  return fmt::format("{}/tokens-{:016x}-{}-of-{}.h5", folder_, checksum_, part + 1, parts_);
}

bool SavedText::Open(const Job& job) {
  const auto current = [&] {
    return fs::exists(IndexPath()) &&
           Hdf5File::Open(IndexPath()).ReadAttributes().at("stamp") == Setting(StampOf(text_));
  };
  if (!OnLastRank(job.world(), current)) return false;
  job.world().Together([&] {
    const Hdf5File index = Hdf5File::Open(IndexPath());
    origin_ = index.ReadAttributes("origin");
    size_ = index.WholeAttribute("tokens");
    checksum_ = index.WholeAttribute("checksum");
    parts_ = static_cast<int>(index.WholeAttribute("parts"));
  });
  return true;
}

Corpus SavedText::Read(Job& job) {
  const Communicator& world = job.world();
  std::string stamp;  // Taken first, so that a change during the reading shows later.
  world.Together([&] {
    if (world.is_last()) stamp = StampOf(text_);
  });
  Corpus corpus = LoadCorpus(job, text_.paths, text_.options);
  origin_ = OriginOf(corpus, text_.options);
  size_ = corpus.size;
  checksum_ = corpus.checksum;
  parts_ = world.size();
  const std::vector<std::uint32_t> content_words = RankContentWords(world, corpus);
  world.Together([&] {
    if (!world.is_last()) return;
    fs::create_directories(folder_);
    Hdf5File index = Hdf5File::Create(IndexPath(), "text");
    corpus.vocabulary.Write(index);
    index.WriteArray("content_words", content_words);
    index.WriteAttributes(origin_, "origin");
    index.WriteAttributes({{"stamp", stamp},
                           {"tokens", static_cast<std::int64_t>(size_)},
                           {"checksum", static_cast<std::int64_t>(checksum_)},
                           {"parts", std::int64_t{parts_}}});
    index.Commit();
  });
  return corpus;
}

void SavedText::SaveTokens(const Job& job, const Corpus& corpus) const {
  job.world().Together([&] {
    const std::string path = PartPath(job.world().rank());
    if (fs::exists(path)) return;
    Hdf5File file = Hdf5File::Create(path, "tokens");
    file.CreateArray<Token>("tokens", corpus.share.size());
    ForEachPiece(corpus.share, [&](std::uint64_t first, std::span<Token> tokens) {
      corpus.tokens.Read(first, tokens);
      file.WriteSlice<Token>("tokens", first - corpus.share.begin, tokens);
    });
    file.Commit();
  });
}

Corpus SavedText::Load(Job& job) const {
  const Communicator& world = job.world();
  Corpus corpus{
      .size = size_, .checksum = checksum_, .min_count = text_.options.FewestOccurrences()};
  corpus.share = ShareOfCorpus(size_, world.rank(), world.size());
  int missing = 0;
  world.Together([&] {
    for (int part = 0; part < parts_; ++part) {
      const Interval saved = ShareOfCorpus(size_, part, parts_);
      const Interval wanted = Overlap(saved, corpus.share);
      if (wanted.size() == 0) continue;
      missing = fs::exists(PartPath(part)) ? 0 : 1;
      if (missing != 0) return;
      const Hdf5File file = Hdf5File::Open(PartPath(part));
      ForEachPiece(wanted, [&](std::uint64_t first, std::span<Token> tokens) {
        file.ReadSlice("tokens", first - saved.begin, tokens);
        corpus.tokens.Put(job.store(), first, tokens);
      });
    }
    corpus.vocabulary = ReadVocabulary();
    corpus.occurrences = corpus.vocabulary.counts();
  });
  if (world.Allreduce(missing, Reduction::kMax) == 0) return corpus;
  corpus = {};
  corpus = LoadCorpus(job, text_.paths, text_.options);
  if (corpus.checksum != checksum_) throw AgreedError("the corpus changed while the study ran.");
  return corpus;
}

void SavedText::DropTokens() const {
  std::error_code harmless;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, harmless)) {
    if (entry.path().filename().string().starts_with("tokens-")) fs::remove(entry, harmless);
  }
}

Vocabulary SavedText::ReadVocabulary() const {
  const Hdf5File index = Hdf5File::Open(IndexPath());
  if (static_cast<std::uint64_t>(index.WholeAttribute("checksum")) != checksum_) {
    throw Error("the corpus changed while the study ran.");
  }
  return Vocabulary::Read(index);
}

std::vector<std::string> SavedText::ReadContentWords() const {
  const Vocabulary vocabulary = ReadVocabulary();
  std::vector<std::string> words;
  for (const WordId id : Hdf5File::Open(IndexPath()).ReadArray<std::uint32_t>("content_words")) {
    words.emplace_back(vocabulary.word(id));
  }
  return words;
}

}  // namespace wordshard
