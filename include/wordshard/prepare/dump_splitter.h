// Parses a MediaWiki dump on many threads, with the articles and errors that one parser gives.
#pragma once

#include <optional>

#include "wordshard/prepare/wiki_dump.h"
#include "wordshard/text/ordered_work.h"

namespace wordshard {

// Each run of pages is parsed as a dump of its own. From the first run that is none, because it is
// damaged, was cut within a comment or is the last, one parser reads the rest.
class DumpSplitter {
 public:
  // `take` is called on the thread that feeds, in the dump's order.
  DumpSplitter(const std::string& name, WorkerPool& pool,
               const std::function<void(WikiDumpReader::Article)>& take);

  // Takes UTF-8 in pieces of any length.
  void Feed(std::string_view xml);
  void Finish();

  [[nodiscard]] std::uint64_t other_pages() const { return other_pages_ + whole_.other_pages(); }
  [[nodiscard]] std::uint64_t overlong_pages() const { return whole_.overlong_pages(); }

 private:
  struct Run {
    std::string xml;
    bool sound = false;
    std::vector<WikiDumpReader::Article> articles;
    std::uint64_t other_pages = 0;
    std::uint64_t lines = 0;
  };
  [[nodiscard]] static Run Parse(std::string xml, bool first,
                                 const std::shared_ptr<const WikiSite>& site);
  void StartRun(std::string xml);
  void TakeRun();
  void StopSplitting();

  std::function<void(WikiDumpReader::Article)> take_;
  WikiDumpReader whole_;  // Reads the first run, and all that is not split.
  bool started_ = false;
  bool splitting_ = true;
  std::string held_;
  std::uint64_t other_pages_ = 0;
  OrderedWork<Run> runs_;
};

}  // namespace wordshard
