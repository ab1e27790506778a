#include "wordshard/prepare/dump_splitter.h"

#include <utility>

#include "wordshard/base/error.h"

namespace wordshard {
namespace {

constexpr std::string_view kPageEnd = "</page>";
constexpr std::size_t kRunBytes = 1 << 18;
constexpr std::size_t kLongestRun =
    WikiDumpReader::kLongestPage / 2;  // So no page in it is dropped.

}  // namespace

DumpSplitter::DumpSplitter(const std::string& name, WorkerPool& pool,
                           const std::function<void(WikiDumpReader::Article)>& take)
    : take_(take), whole_(name, take), runs_(pool) {}

DumpSplitter::Run DumpSplitter::Parse(std::string xml, bool first,
                                      const std::shared_ptr<const WikiSite>& site) {
  Run run{std::move(xml)};
  WikiDumpReader reader(
      "", [&](WikiDumpReader::Article article) { run.articles.push_back(std::move(article)); },
      site);
  try {
    if (!first) reader.Feed("<mediawiki>");
    reader.Feed(run.xml);
    reader.Feed("</mediawiki>");
    reader.Finish();
  } catch (const InputError&) {
    return run;
  }
  run.sound = first || reader.site() == site;
  run.other_pages = reader.other_pages();
  run.lines = reader.line() - 1;
  return run;
}

void DumpSplitter::Feed(std::string_view xml) {
  const bool enough = !started_ || held_.size() + xml.size() >= kRunBytes;
  if (splitting_ && held_.size() + xml.size() > kLongestRun) StopSplitting();
  if (const std::size_t end = enough ? xml.find(kPageEnd) : xml.npos;
      splitting_ && end != xml.npos) {
    held_ += xml.substr(0, end + kPageEnd.size());
    xml.remove_prefix(end + kPageEnd.size());
    StartRun(std::exchange(held_, {}));
    held_.reserve(2 * kRunBytes);
  }
  if (splitting_) {
    held_ += xml;
  } else {
    whole_.Feed(xml);
  }
}

void DumpSplitter::StartRun(std::string xml) {
  if (!std::exchange(started_, true)) {
    // It has the root's start, and says what site this is.
    whole_.Feed(xml);
    splitting_ = Parse(std::move(xml), true, whole_.site()).sound;
    return;
  }
  runs_.Add([xml = std::move(xml), site = whole_.site()](int /*thread*/) mutable {
    return Parse(std::move(xml), false, site);
  });
  if (runs_.full()) TakeRun();
  if (!splitting_) StopSplitting();
}

void DumpSplitter::TakeRun() {
  Run run = runs_.Next();
  splitting_ = splitting_ && run.sound;
  if (!splitting_) return whole_.Feed(run.xml);
  for (WikiDumpReader::Article& article : run.articles) take_(std::move(article));
  other_pages_ += run.other_pages;
  whole_.SkipLines(run.lines);
}

void DumpSplitter::StopSplitting() {
  while (!runs_.empty()) TakeRun();
  splitting_ = false;
  whole_.Feed(std::exchange(held_, {}));
}

void DumpSplitter::Finish() {
  StopSplitting();
  whole_.Finish();
}

}  // namespace wordshard
