#include <gmock/gmock.h>

#include <sstream>

#include "support/files.h"
#include "wordshard/base/random.h"
#include "wordshard/prepare/wiki_dump.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string Shown(std::string_view markup, const WikiSite& site = {}) {
  std::istringstream words(StripWikiMarkup(markup, site));
  std::string shown;
  for (std::string word; words >> word;) shown += (shown.empty() ? "" : " ") + word;
  return shown;
}

std::string Repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

std::vector<std::string> Articles(std::string_view xml) {
  std::vector<std::string> articles;
  WikiDumpReader dump("d.xml", [&](const WikiDumpReader::Article& page) {
    articles.push_back(page.title + ": " + Shown(page.markup, *page.site));
  });
  for (std::size_t at = 0; at < xml.size(); at += 4093) dump.Feed(xml.substr(at, 4093));
  dump.Finish();
  return articles;
}

std::string Page(const std::string& title, const std::string& fields, const std::string& text) {
  return "<page><title>" + title + "</title>" + fields + "<revision><text>" + text +
         "</text></revision></page>";
}

TEST(WikiMarkup, LeavesWhatAReaderSees) {
  for (const auto& [markup, shown] : std::vector<std::pair<const char*, const char*>>{
           {"'''Bold''' and ''it's'' fine", "Bold and it's fine"},
           {"[[cat]]s, [[Dog|a dog]], [[Ox#Uses]] [[Star Trek: Voyager]]",
            "cats, a dog, Ox Star Trek: Voyager"},
           {"a[[File:x.jpg|thumb|A [[cat]] [http://x.org y]]]b [[category:C]] [[de:Katze]]", "ab"},
           {"a-{zh-hant:軟體;zh-hans:软件;}-b -{ zh-tw: x&amp;y ; zh-hk:z }- -{sr-ec:ђ;sr-el:đ}-",
            "a软件b x&y ђ"},
           {"-{plain: text}- -{H|zh-cn:a;zh-tw:b}- -{A|zh-cn:[[c|d]];zh-tw:e}- -{R|zh-cn:f}-",
            "plain: text d zh-cn:f"},
           {"-{T|zh-cn:a}- -{b=>zh-cn:c;b=>zh-tw:d}- -{zh-cn:-{e}-{{t}};zh-tw:f}-", "c e"},
           {"a [[分类:渡轮]] [[Bild:K.tif|mini|200px|K]] [[Tiedosto:K.pdf|x]] [[Kuva:K.webp]] "
            "[[Kép:K.x|9px|y]]",
            "a"},
           {"a\n[[Luokka:Lautat]][[Luokka:Laivat|Lautta]]\n[[Star Trek: Voyager]]",
            "a Star Trek: Voyager"},
           {"[[wikt:word]] [[Bild:x.JPG|thumb|y]] () a<ref>b</ref c>d</ref >", "word a"},
           {"a{{t|{{u|x}}|y={{{1}}}}}b {{never closed", "ab never closed"},
           {"a<ref name=\"n\">x {{y</ref>b<REF name=n/>c<!-- <ref> -->d", "abcd"},
           {"H<sub>2</sub>O<br />x <math>{{a}^{b}}</math> 1<2, a<b c", "H2O x 1<2, a<b c"},
           {"a\n{| class=x\n|-\n| {{t}} cell\n{|\n|}\nmore\n|}\nb", "a b"},
           {"{|\n| cell\n{{end}}\n== Next ==\ntext", "Next text"},
           {"__NOTOC__\n=== Title ===\n* one\n#: two\n----", "Title one two"},
           {"see [https://x.org/a?b the site] [1] or http://x.org/c.", "see the site [1] or"},
           {"A&amp;B &eacute;&#x41;&#66; &#0; &#xD800; R&D; &lt;ref&gt;",
            "A&B éAB &#0; &#xD800; R&D; <ref>"},
       }) {
    EXPECT_EQ(Shown(markup), shown);
  }
}

TEST(WikiMarkup, GivesUtf8ForAnyMixOfMarks) {
  const std::vector<std::string> pieces = {"{{",   "}}",  "[[", "]]",      "[", "]",     "|",
                                           "{|",   "|}",  "\n", "<",       ">", "<ref>", "</ref>",
                                           "<!--", "-->", "&",  "#",       ";", "''",    "=",
                                           "__",   "é",   "語", "http://", " ", ":"};
  Rng rng({1});
  for (int trial = 0; trial < 3000; ++trial) {
    std::string markup;
    for (std::uint32_t i = rng.Below(20); i > 0; --i)
      markup += pieces[rng.Below(static_cast<std::uint32_t>(pieces.size()))];
    EXPECT_TRUE(IsValidUtf8(StripWikiMarkup(markup, {}))) << markup;
  }
}

// Searching afresh from each of these marks would take hours.
TEST(WikiMarkup, GetsThroughMarksThatNeverClose) {
  for (const char* mark : {"{{", "[[", "<ref>", "<ref ", "<", "&", "[[a", "__A"}) {
    EXPECT_THAT(StripWikiMarkup(Repeated(mark, 100'000) + " end", {}), HasSubstr("end")) << mark;
  }
}

TEST(WikiDump, GivesArticlesAloneAndKnowsItsLanguagesNamespaces) {
  EXPECT_THAT(Articles("<mediawiki><siteinfo><namespace key=\"6\">Datei</namespace></siteinfo>" +
                       Page("A", "<ns>0</ns>", "x &lt;b&gt;y&lt;/b&gt; [[datei:z.png|z]]") +
                       Page("Talk:A", "<ns>1</ns>", "talk") +
                       Page("B", "<ns>0</ns><redirect title=\"A\"/>", "#WEITERLEITUNG") +
                       Page("C", "<ns>0</ns>", " #REDIRECT [[A]]") +
                       Page("D", "<ns>0</ns><revision><text>old</text></revision>", "new") +
                       "</mediawiki>"),
              ElementsAre("A: x y", "D: new"));
}

TEST(WikiDump, DropsAnOverlongPageAndRefusesWhatIsNoDump) {
  const std::string overlong = Page("A", "", std::string(WikiDumpReader::kLongestPage + 1, 'a'));
  EXPECT_THAT(Articles("<mediawiki>" + overlong + Page("B", "", "b") + "</mediawiki>"),
              ElementsAre("B: b"));
  const auto refusal = [](const std::string& xml) { return ErrorFrom([&] { Articles(xml); }); };
  EXPECT_THAT(refusal("<mediawiki>\n<page>"), HasSubstr("d.xml:2: the dump is cut short"));
  EXPECT_THAT(refusal("plain text"), HasSubstr("not XML"));
  EXPECT_THAT(refusal("<html/>"), HasSubstr("starts with <html>"));
  EXPECT_THAT(refusal("<!DOCTYPE a [<!ENTITY b 'c'>]><mediawiki/>"), HasSubstr("DOCTYPE"));
  EXPECT_THAT(refusal("<mediawiki>" + Repeated("<a>", 40)), HasSubstr("more than 32 deep"));
  EXPECT_THAT(refusal("<mediawiki a='" + std::string(2 << 20, 'a')), HasSubstr("a tag is longer"));
}

}  // namespace
}  // namespace wordshard
