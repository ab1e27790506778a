#include "wordshard/prepare/wiki_markup.h"

#include <algorithm>
#include <vector>

#include "prepare/html_markup.h"
#include "prepare/wiki_variants.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// Moves the text before the next of `marks` from `rest` to `out`. False at the end of the text.
bool CopyUpTo(std::string_view marks, std::string_view& rest, std::string& out) {
  const auto* found = std::ranges::find_first_of(rest, marks);
  out.append(rest.data(), found);
  rest.remove_prefix(found - rest.data());
  return !rest.empty();
}

bool Take(std::string_view prefix, std::string_view& rest) {
  if (!rest.starts_with(prefix)) return false;
  rest.remove_prefix(prefix.size());
  return true;
}

void MoveOne(std::string_view& rest, std::string& out) {
  out += rest[0];
  rest.remove_prefix(1);
}

// Each open template is a place in the output, to which its end cuts the output back.
std::string WithoutTemplates(std::string_view rest) {
  struct Open {
    std::size_t place;
    bool is_argument;  // These have three braces.
  };
  std::string out;
  std::vector<Open> open;
  while (CopyUpTo("{}", rest, out)) {
    if (Take("{{", rest)) {
      open.push_back({out.size(), !rest.starts_with("{{") && Take("{", rest)});
    } else if (!Take("}}", rest)) {
      MoveOne(rest, out);
    } else if (!open.empty()) {
      if (open.back().is_argument) Take("}", rest);
      out.resize(open.back().place);
      open.pop_back();
    }
  }
  return out;
}

template <class TakeLine>
void ForEachLine(std::string_view text, const TakeLine& take) {
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    take(text.substr(begin, end - begin));
  }
}

std::string_view SkipAny(std::string_view marks, std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(marks), text.size()));
}

// A template may have closed a table, so one that seems open ends at the next heading.
std::string WithoutTables(std::string_view text) {
  std::string out;
  std::size_t depth = 0;
  ForEachLine(text, [&](std::string_view line) {
    const std::string_view start = SkipAny(" \t:", line);
    if (start.starts_with("{|")) ++depth;
    if (line.starts_with("==")) depth = 0;
    if (depth == 0) out.append(line) += '\n';
    if (depth > 0 && start.starts_with("|}")) --depth;
  });
  return out;
}

// Such as "de" and "zh-min-nan".
bool IsLanguageCode(std::string_view prefix) {
  const std::size_t first_part = std::min(prefix.find('-'), prefix.size());
  return (first_part == 2 || first_part == 3 || prefix == "simple") &&
         std::ranges::all_of(prefix, [](char c) { return (c >= 'a' && c <= 'z') || c == '-'; });
}

// The namespaces of files and categories have aliases that a dump does not list. Any alias shows
// by a file's ending or size, or by standing on a line with no prose. The commonest are named.
bool IsFileOrCategory(std::string_view link, std::string_view target, std::string_view prefix,
                      bool alone_on_line) {
  const std::string ending = AsciiLower(Trim(target.substr(target.rfind('.') + 1)));
  const std::size_t size = link.find("px|");
  const std::string_view title = target.substr(target.find(':') + 1);
  return IsAmong(ending,
                 " jpg jpeg png gif svg webp tif tiff xcf bmp pdf djvu ogg oga ogv opus mp3 "
                 "wav flac mid webm mpg mpeg stl ") ||
         (size != kNone && link[size - 1] >= '0' && link[size - 1] <= '9') ||
         IsAmong(
             Normalize(prefix, true),
             " 分类 分類 文件 档案 檔案 图像 圖像 图片 圖片 画像 ファイル カテゴリ 분류 파일 그림 "
             "bild datei kategorie fichier catégorie imagen imagem archivo arquivo ficheiro "
             "immagine categoría categoria afbeelding grafika файл изображение категория ") ||
         (alone_on_line && !title.starts_with(' ') && prefix.find_first_of(" 0123456789") == kNone);
}

// What "[[link]]" shows.
std::string_view LabelOf(std::string_view link, const WikiSite& site, bool alone_on_line) {
  const std::string_view target = link.substr(0, link.find('|'));
  const std::size_t colon = target.find(':');
  const std::string_view prefix = colon == kNone ? "" : Trim(target.substr(0, colon));
  const bool elsewhere = IsAmong(AsciiLower(prefix), " w wikt wiktionary ");
  if (site.hidden_namespaces.contains(Normalize(prefix, true))) return "";
  if (!prefix.empty() && IsFileOrCategory(link, target, prefix, alone_on_line && !elsewhere)) {
    return "";
  }
  if (target.size() + 1 < link.size()) return link.substr(target.size() + 1);
  if (IsLanguageCode(prefix) || colon == 0) return "";
  const std::string_view page = elsewhere ? target.substr(colon + 1) : target;
  return page.substr(0, page.find('#'));
}

std::string WithLinksAsText(std::string_view rest, const WikiSite& site) {
  constexpr std::size_t kDeepest = 8;  // Each level reads its contents once more.
  std::string out;
  std::vector<std::size_t> open;
  while (CopyUpTo("[]", rest, out)) {
    const bool caption_ends_in_external_link =
        rest.starts_with("]]]") && !rest.starts_with("]]]]") && open.size() == 1;
    if (Take("[[", rest)) {
      if (open.size() == kDeepest) open.erase(open.begin());
      open.push_back(out.size());
    } else if (caption_ends_in_external_link || !Take("]]", rest)) {
      MoveOne(rest, out);
    } else if (!open.empty()) {
      const bool alone = (open.back() == 0 || out[open.back() - 1] == '\n') &&
                         (SkipAny(" ", rest).starts_with('\n') || rest.starts_with("[["));
      const std::string label(LabelOf(std::string_view(out).substr(open.back()), site, alone));
      out.replace(open.back(), kNone, label);
      open.pop_back();
    }
  }
  return out;
}

bool StartsAddress(std::string_view text) {
  return text.starts_with("http://") || text.starts_with("https://") || text.starts_with("ftp://");
}

// Such as __NOTOC__.
std::size_t SwitchLength(std::string_view text) {
  if (!text.starts_with("__")) return 0;
  const std::size_t end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 2);
  return end != kNone && end > 2 && text.substr(end, 2) == "__" ? end + 2 : 0;
}

// Leaves out emphasis, switches and addresses, and keeps an external link's label.
void AppendInline(std::string_view rest, std::string& out) {
  bool in_link = false;
  while (CopyUpTo("'_[]hf(", rest, out)) {
    const bool opens_link =
        rest[0] == '[' && (StartsAddress(rest.substr(1)) || rest.starts_with("[//"));
    if (opens_link || StartsAddress(rest)) {
      in_link = in_link || opens_link;
      rest.remove_prefix(std::min(rest.find_first_of(" \t]\""), rest.size()));
    } else if (rest.starts_with("''")) {
      rest = SkipAny("'", rest);
    } else if (const std::size_t length = SwitchLength(rest); length > 0) {
      rest.remove_prefix(length);
    } else if (rest[0] == '(' && SkipAny(" ,;", rest.substr(1)).starts_with(')')) {
      rest.remove_prefix(rest.find(')') + 1);  // Only a template stood there.
    } else if (in_link && Take("]", rest)) {
      in_link = false;
    } else {
      MoveOne(rest, out);
    }
  }
}

std::string WithPlainLines(std::string_view text) {
  std::string out;
  ForEachLine(text, [&](std::string_view line) {
    line = Trim(line);
    // Rows of a table that a template opened, and rules.
    if (line.starts_with('|') || line.starts_with('!') || line.starts_with("----")) return;
    if (line.starts_with('=')) line = line.substr(0, line.find_last_not_of('=') + 1);
    AppendInline(SkipAny("=*#:; \t", line), out);
    out += '\n';
  });
  return out;
}

}  // namespace

std::string StripWikiMarkup(std::string_view markup, const WikiSite& site) {
  const std::string prose = WithoutTables(WithOneVariant(WithoutTemplates(WithoutTags(markup))));
  return WithEntitiesAsText(WithPlainLines(WithLinksAsText(prose, site)));
}

}  // namespace wordshard
