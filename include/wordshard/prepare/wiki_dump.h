// Streams the articles out of a MediaWiki XML dump.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "wordshard/prepare/wiki_markup.h"

struct XML_ParserStruct;

namespace wordshard {

class WikiDumpReader {
 public:
  // A dump nests 5 deep, and Wikipedia allows a page 2 MiB.
  static constexpr std::size_t kDeepestXml = 32;
  static constexpr std::size_t kLongestPage = 16 << 20;
  static constexpr std::size_t kLongestTag = 1 << 20;

  struct Article {
    std::string title;
    std::string markup;  // Of its last revision.
    std::shared_ptr<const WikiSite> site;
  };
  // Redirects and pages outside the main namespace are passed over. `name` places errors.
  WikiDumpReader(std::string name, std::function<void(Article)> take,
                 std::shared_ptr<const WikiSite> site = std::make_shared<WikiSite>());
  WikiDumpReader(const WikiDumpReader&) = delete;
  WikiDumpReader& operator=(const WikiDumpReader&) = delete;

  // Takes UTF-8 in pieces of any length.
  void Feed(std::string_view xml);
  void Finish() { Parse("", true); }
  // Counts lines that another reader took, so that errors are still placed right.
  void SkipLines(std::uint64_t lines) { skipped_lines_ += lines; }

  [[nodiscard]] std::uint64_t line() const;
  // Another object whenever more is learnt of it.
  [[nodiscard]] const std::shared_ptr<const WikiSite>& site() const { return site_; }
  [[nodiscard]] std::uint64_t other_pages() const { return other_pages_; }
  [[nodiscard]] std::uint64_t overlong_pages() const { return overlong_pages_; }

 private:
  template <auto kHandler, class... Arguments>
  static void Call(void* reader, Arguments... arguments);
  void Parse(std::string_view xml, bool last);
  [[noreturn]] void Fail(const std::string& cause) const;
  void Open(const char* element, const char** attributes);
  void Close(const char* element);
  void Text(const char* text, int length);
  void Doctype(const char* name, const char* system_id, const char* public_id, int has_subset);
  void EndPage();

  std::string name_;
  std::function<void(Article)> take_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct*)> parser_;
  std::exception_ptr failure_;
  std::uint64_t bytes_since_event_ = 0;
  std::uint64_t skipped_lines_ = 0;
  std::size_t depth_ = 0;
  std::string* field_ = nullptr;  // Where the open element's text goes, if anywhere.
  std::shared_ptr<const WikiSite> site_;
  std::string hidden_namespace_;
  std::string page_namespace_;
  Article page_;
  bool redirect_ = false;
  std::uint64_t other_pages_ = 0;
  std::uint64_t overlong_pages_ = 0;
};

}  // namespace wordshard
