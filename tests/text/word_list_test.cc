#include "wordshard/text/word_list.h"

#include <gmock/gmock.h>

#include "support/files.h"

namespace wordshard {
namespace {

using testing::ElementsAre;

std::vector<std::string> Listed(const std::string& text) {
  const TemporaryFolder folder;
  return ReadListedWords(folder.Write("list", text));
}

TEST(ListedWords, AreNotTheFencesOrTheTotalAroundThem) {
  for (const char* text : {"```text\na\nb\nc\n```\n", "word,count\na,3\nb,2\nc,1\nTotal,6\n,\n",
                           "a 3\nb 2\nc 1\n\ntotal 6", "\na, b,c,\n"}) {
    EXPECT_THAT(Listed(text), ElementsAre("a", "b", "c")) << text;
  }
  EXPECT_THAT(Listed("a 3\nb 2\ntotal 2\n"), ElementsAre("a", "b", "total"));
  EXPECT_THAT(Listed("a 3\nb 2\ntotal 5\nc 1"), ElementsAre("a", "b", "total", "c"));
  EXPECT_THAT(Listed("a\nb\n```\n"), ElementsAre("a", "b", "```"));
  EXPECT_THAT(ErrorFrom([] { Listed("a, new york, c"); }),
              testing::HasSubstr("more than one word"));
}

TEST(ListedWords, AreNotTakenFromAListInCodeWithItsMarks) {
  for (const char* text : {R"(["a", "b", "c"])", "['a','b','c']", "{a, b, c}",
                           R"(c("a", "b", "c"))", "'a', 'b', 'c'"}) {
    EXPECT_THAT(ErrorFrom([&] { Listed(text); }), testing::HasSubstr("one word on each line"))
        << text;
  }
  EXPECT_THAT(Listed("'tis, l', :)"), ElementsAre("'tis", "l'", ":)"));
}

}  // namespace
}  // namespace wordshard
