#include "wordshard/prepare/wiki_dump.h"

#include <expat.h>

#include <utility>

#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

// Media, files and categories.
bool NamesHiddenNamespace(const char** attributes) {
  for (; *attributes != nullptr; attributes += 2) {
    const std::string_view value = attributes[1];
    if (attributes[0] == std::string_view("key"))
      return value == "-2" || value == "6" || value == "14";
  }
  return false;
}

}  // namespace

// An exception must not pass through expat, which is C.
template <auto kHandler, class... Arguments>
void WikiDumpReader::Call(void* reader, Arguments... arguments) {
  WikiDumpReader& self = *static_cast<WikiDumpReader*>(reader);
  if (self.failure_) return;
  try {
    self.bytes_since_event_ = 0;
    (self.*kHandler)(arguments...);
  } catch (...) {
    self.failure_ = std::current_exception();
    XML_StopParser(self.parser_.get(), XML_FALSE);
  }
}

WikiDumpReader::WikiDumpReader(std::string name, std::function<void(Article)> take,
                               std::shared_ptr<const WikiSite> site)
    : name_(std::move(name)),
      take_(std::move(take)),
      parser_(XML_ParserCreate("UTF-8"), XML_ParserFree),
      site_(std::move(site)) {
  if (!parser_) throw std::bad_alloc();
  XML_SetUserData(parser_.get(), this);
  XML_SetElementHandler(parser_.get(), Call<&WikiDumpReader::Open>, Call<&WikiDumpReader::Close>);
  XML_SetCharacterDataHandler(parser_.get(), Call<&WikiDumpReader::Text>);
  XML_SetStartDoctypeDeclHandler(parser_.get(), Call<&WikiDumpReader::Doctype>);
}

std::uint64_t WikiDumpReader::line() const {
#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION >= 209
  return skipped_lines_ + XML_GetCurrentLineNumber64(parser_.get());
#else
  return skipped_lines_ + XML_GetCurrentLineNumber(parser_.get());
#endif
}

void WikiDumpReader::Fail(const std::string& cause) const {
  throw InputError({.file = name_,
                    .line = line(),
                    .cause = cause,
                    .remedy = "--from wikipedia takes a whole dump of pages and articles."});
}

void WikiDumpReader::Feed(std::string_view xml) {
  constexpr std::size_t kStep = 1 << 16;  // A tag's length is checked between steps.
  for (std::size_t done = 0; done < xml.size(); done += kStep)
    Parse(xml.substr(done, kStep), false);
}

void WikiDumpReader::Parse(std::string_view xml, bool last) {
  bytes_since_event_ += xml.size();
  const XML_Status status =
      XML_Parse(parser_.get(), xml.data(), static_cast<int>(xml.size()), last ? 1 : 0);
  if (failure_) std::rethrow_exception(failure_);
  if (status != XML_STATUS_OK) {
    Fail(last && depth_ > 0 ? "the dump is cut short"
                            : fmt::format("this is not XML: {}",
                                          XML_ErrorString(XML_GetErrorCode(parser_.get()))));
  }
  if (bytes_since_event_ > kLongestTag)
    Fail(fmt::format("a tag is longer than {} bytes", kLongestTag));
}

void WikiDumpReader::Doctype(const char* /*name*/, const char* /*system_id*/,
                             const char* /*public_id*/, int /*has_subset*/) {
  Fail("it has a DOCTYPE, which no dump has");
}

void WikiDumpReader::Open(const char* element, const char** attributes) {
  const std::string_view name = element;
  if (++depth_ > kDeepestXml) Fail(fmt::format("elements nest more than {} deep", kDeepestXml));
  if (depth_ == 1 && name != "mediawiki")
    Fail(fmt::format("it starts with <{:.60}>, not <mediawiki>", name));
  redirect_ = redirect_ || name == "redirect";
  field_ = name == "title"                                           ? &page_.title
           : name == "ns"                                            ? &page_namespace_
           : name == "text"                                          ? &page_.markup
           : name == "namespace" && NamesHiddenNamespace(attributes) ? &hidden_namespace_
                                                                     : nullptr;
  if (field_ != nullptr) field_->clear();
}

void WikiDumpReader::Text(const char* text, int length) {
  if (field_ != nullptr && field_->size() <= kLongestPage) field_->append(text, length);
}

void WikiDumpReader::Close(const char* element) {
  constexpr std::size_t kMostNamespaces = 16;
  --depth_;
  if (std::exchange(field_, nullptr) == &hidden_namespace_ && !hidden_namespace_.empty() &&
      site_->hidden_namespaces.size() < kMostNamespaces) {
    auto site = std::make_shared<WikiSite>(*site_);  // Other threads may be reading the old one.
    site->hidden_namespaces.insert(Normalize(hidden_namespace_, true));
    site_ = site;
  }
  if (element == std::string_view("page")) EndPage();
}

void WikiDumpReader::EndPage() {
  Article page = std::exchange(page_, {});
  const std::string space = std::exchange(page_namespace_, "");
  const bool redirects =
      std::exchange(redirect_, false) || AsciiLower(Trim(page.markup).substr(0, 9)) == "#redirect";
  if (redirects || (!space.empty() && Trim(space) != "0")) {
    ++other_pages_;
  } else if (page.title.size() + page.markup.size() > kLongestPage) {
    ++overlong_pages_;
  } else {
    page.site = site_;
    take_(std::move(page));
  }
}

}  // namespace wordshard
