#include "prepare/wiki_variants.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "wordshard/base/strings.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

struct Variant {
  std::string_view code;
  std::size_t start = 0;  // Of its text, within the rule.
};

// A rule is "code:text", or "source=>code:text".
std::optional<Variant> VariantAt(std::string_view rule) {
  const std::string_view head = rule.substr(0, rule.find_first_of(":;"));
  if (!rule.substr(head.size()).starts_with(':')) return std::nullopt;
  const std::size_t arrow = head.find("=>");
  const std::string_view code = Trim(head.substr(arrow == kNone ? 0 : arrow + 2));
  const bool known = IsAmong(AsciiLower(code.substr(0, code.find('-'))),
                             " ban crh gan iu kk ku mni sh shi sr tg tly uz wuu zgh zh ");
  return known ? std::optional(Variant{code, head.size() + 1}) : std::nullopt;
}

// What "-{rules}-" shows.
std::string_view Shown(std::string_view rules) {
  const std::size_t bar = rules.find('|');
  const std::string_view flags = rules.substr(0, bar);
  if (bar != kNone && flags.find_first_not_of("ADHNRT;- abcdefghijklmnopqrstuvwxyz") == kNone) {
    rules.remove_prefix(bar + 1);
    // These set the title, or rules for the rest of the page.
    if (flags.find_first_of("HNT") != kNone || Trim(flags) == "-") return "";
    if (flags.find('R') != kNone) return rules;
  }
  if (VariantAt(rules)) rules = Trim(rules);
  std::optional<std::string_view> chosen;
  for (std::optional<Variant> variant; (variant = VariantAt(rules));) {
    rules.remove_prefix(variant->start);
    std::size_t end = rules.find(';');  // One that no rule follows is part of the text.
    while (end != kNone && end + 1 < rules.size() && !VariantAt(rules.substr(end + 1))) {
      end = rules.find(';', end + 1);
    }
    const std::string_view text = Trim(rules.substr(0, end));
    if (variant->code == "zh-hans" || variant->code == "zh-cn") return text;
    if (!chosen) chosen = text;
    rules.remove_prefix(end == kNone ? rules.size() : end + 1);
  }
  return chosen.value_or(rules);
}

}  // namespace

std::string WithOneVariant(std::string_view text) {
  constexpr std::size_t kDeepest = 8;  // Each level reads its contents once more.
  std::string out;
  std::vector<std::size_t> open;
  for (std::size_t mark = 0; (mark = text.find_first_of("{}")) != kNone;) {
    out += text.substr(0, mark + 1);
    text.remove_prefix(mark + 1);
    if (out.ends_with("-{")) {
      if (open.size() == kDeepest) open.erase(open.begin());
      open.push_back(out.size() - 2);
    } else if (out.ends_with('}') && text.starts_with('-') && !open.empty()) {
      out.pop_back();
      text.remove_prefix(1);
      const std::string shown(Shown(std::string_view(out).substr(open.back() + 2)));
      out.replace(open.back(), kNone, shown);
      open.pop_back();
    }
  }
  return out.append(text);
}

}  // namespace wordshard
