#include "prepare/html_markup.h"

#include <libxml/HTMLparser.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <sstream>

#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

enum class Element { kInline, kBlock, kHidden };

// Any other name after < is ordinary text, as in "a<b".
const std::map<std::string, Element, std::less<>>& Elements() {
  static const auto elements = [] {
    std::map<std::string, Element, std::less<>> by_name;
    const auto add = [&](Element kind, const char* names) {
      std::istringstream stream(names);
      for (std::string name; stream >> name;) by_name[name] = kind;
    };
    add(Element::kInline,
        "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark noinclude nowiki "
        "onlyinclude q rb rp rt ruby s samp section small span strike strong sub sup time tt u var "
        "wbr");
    add(Element::kBlock,
        "blockquote br caption center dd div dl dt h1 h2 h3 h4 h5 h6 hr li ol p poem td th tr ul");
    add(Element::kHidden,
        "categorytree ce chem gallery graph hiero imagemap includeonly indicator inputbox mapframe "
        "maplink math pre ref references score source syntaxhighlight table templatedata "
        "templatestyles timeline");
    return by_name;
  }();
  return elements;
}

std::size_t FindEndTag(std::string_view text, const std::string& name, std::size_t from) {
  for (std::size_t at = from; (at = text.find("</" + name, at)) != kNone; ++at) {
    const std::size_t next = text.find_first_not_of(" \t\n", at + 2 + name.size());
    if (next != kNone && text[next] == '>') return at;
  }
  return kNone;
}

// Zero if `name`, which stood between & and ;, is no character.
UChar32 CharacterNamed(std::string_view name) {
  if (!name.starts_with('#')) {
    // libxml2 2.15 offers only its parser instead, which knows other names in each version.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    const auto* entity =
        htmlEntityLookup(reinterpret_cast<const xmlChar*>(std::string(name).c_str()));
#pragma GCC diagnostic pop
    return entity != nullptr ? static_cast<UChar32>(entity->value) : 0;
  }
  const bool hexadecimal = name.starts_with("#x") || name.starts_with("#X");
  UChar32 character = 0;
  const auto parsed = std::from_chars(name.begin() + (hexadecimal ? 2 : 1), name.end(), character,
                                      hexadecimal ? 16 : 10);
  const bool valid = character > 0 && character <= UCHAR_MAX_VALUE && !U_IS_SURROGATE(character);
  return parsed.ptr == name.end() && valid ? character : 0;
}

}  // namespace

std::string WithoutTags(std::string_view text) {
  const std::string lower = AsciiLower(text);
  std::map<std::string, bool> never_closed;  // Spares a second search to the end of the text.
  std::string out;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t open = std::min(text.find('<', at), text.size());
    out += text.substr(at, open - at);
    if (open == text.size()) break;
    if (text.substr(open).starts_with("<!--")) {
      at = std::min(text.find("-->", open + 4), text.size()) + 3;
      continue;
    }
    const bool closing = text.substr(open).starts_with("</");
    const std::size_t name_start = open + (closing ? 2 : 1);
    const std::size_t end = text.find_first_of("<>", name_start);
    const std::size_t name_end = text.find_first_of("<>/ \t\n", name_start);
    const std::string name = lower.substr(name_start, name_end - name_start);
    const auto element = Elements().find(name);
    if (element == Elements().end() || end == kNone || text[end] != '>') {
      out += '<';
      at = open + 1;
      continue;
    }
    at = end + 1;
    if (element->second == Element::kBlock) out += ' ';
    if (element->second != Element::kHidden || closing || text[end - 1] == '/' ||
        never_closed[name])
      continue;
    const std::size_t close = FindEndTag(lower, name, at);
    never_closed[name] = close == kNone;
    if (close != kNone) at = close;
  }
  return out;
}

std::string WithEntitiesAsText(std::string_view text) {
  constexpr std::size_t kLongestName = 10;
  std::string out;
  for (std::size_t mark = 0; (mark = text.find('&')) != kNone;) {
    out += text.substr(0, mark);
    text.remove_prefix(mark + 1);
    const std::size_t length = text.substr(0, kLongestName + 1).find(';');
    const UChar32 character = length == kNone ? 0 : CharacterNamed(text.substr(0, length));
    if (character == 0) {
      out += '&';
      continue;
    }
    icu::UnicodeString(character).toUTF8String(out);
    text.remove_prefix(length + 1);
  }
  return out.append(text);
}

}  // namespace wordshard
