#include <gmock/gmock.h>

#include <map>

#include "support/files.h"
#include "wordshard/text/shards.h"
#include "wordshard/text/token_scanner.h"

namespace wordshard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The words joined by spaces, with a | before each that starts a line.
std::string Read(const std::string& bytes, const TextOptions& options = {}, int shards = 1) {
  const TemporaryFolder folder;
  SpillStore store(1 << 20, folder.path());
  TokenScanner reader(options.rules, store);
  Decoder decoder(options.decoding, kCorpusDecodingRemedy);
  std::string text;
  bool line_ended = false;
  for (const Shard& shard :
       PlanShards(std::vector{folder.Write("a.txt", bytes)}, options.decoding, shards, 1).shards) {
    ReadShard(shard, decoder, options.rules.paragraphs, [&](auto some) { reader.Scan(some); });
    std::vector<Token> buffer;
    for (const TokenChunk& chunk : reader.Finish()) {
      for (const Token token : chunk.tokens.View(buffer)) {
        text += std::exchange(line_ended, false) || StartsLine(token) ? "|" : " ";
        text += reader.words()[WordOf(token)];
      }
      line_ended = line_ended || chunk.ends_line;
    }
  }
  if (reader.overlong_tokens() > 0) text += " dropped " + std::to_string(reader.overlong_tokens());
  if (decoder.replaced() > 0) text += " replaced " + std::to_string(decoder.replaced());
  return text;
}

std::string Repeat(const std::string& text, std::size_t times) {
  std::string repeated;
  while (times-- > 0) repeated += text;
  return repeated;
}

const TextOptions kProse = {.rules = {TextRules::Tokenize::kWords, true}};

TEST(Reading, IgnoresHowLinesEnd) {
  for (const char* text : {"the cat\nthe dog", "\xEF\xBB\xBFthe cat\r\nthe dog\r\n",
                           "\n the\tcat \r\r the  dog\n\n"}) {
    EXPECT_EQ(Read(text), "|the cat|the dog");
  }
}

TEST(Reading, SplitsAtUnicodeWhiteSpaceAndReservesNoWord) {
  EXPECT_EQ(Read("a\u00A0b\u3000c\u2009d \u00A0 e"), "|a b c d e");
  EXPECT_EQ(Read("a <unk> b </s> __label__c"), "|a <unk> b </s> __label__c");
}

TEST(Reading, TakesProseApart) {
  EXPECT_EQ(Read("\"Don't,\" said DR. Müller—3.5 times!", kProse),
            "|don't said dr müller 3.5 times");
  EXPECT_EQ(Read("caf\u00E9 cafe\u0301"), "|caf\u00E9 caf\u00E9");
  EXPECT_EQ(Read("ΟΔΟΣ οδος Straße", kProse), "|οδος οδος straße");
  EXPECT_EQ(Read("我们喜欢音乐。", kProse), "|我们 喜欢 音乐");
}

TEST(Reading, GivesTheSameTokensHoweverTheFileIsCut) {
  Rng rng({7});
  const std::vector<std::string> parts = {"a", "bb", "é",  "語",   "longerthaneight",
                                          " ", " ",  "\n", "\r\n", "\u00A0"};
  for (int trial = 0; trial < 20; ++trial) {
    std::string text;
    for (int i = 0; i < 80; ++i) text += parts[rng.Below(10)];
    const TextOptions options = {.rules = {.paragraphs = trial % 2 == 1}};
    for (const int shards : {2, 3, 500})
      EXPECT_EQ(Read(text, options, shards), Read(text, options));
  }
}

TEST(Reading, EndsAParagraphOnlyAtAnEmptyLine) {
  const TextOptions wrapped = {.rules = {.paragraphs = true}};
  for (const char* text : {"a b\nc\n\nd\ne\n", "a b\r\nc\r\n\r\nd\r\ne", "a b\rc\r\r\rd\re",
                           "\na b \n c\n \t\nd\ne\n\n", "a b\nc\n\u00A0\u3000\nd\ne"}) {
    for (const int shards : {1, 2, 3, 50}) EXPECT_EQ(Read(text, wrapped, shards), "|a b c|d e");
  }
}

TEST(Reading, AsksForTheByteOrderWhereNoMarkGivesIt) {
  const std::string little("a\0 \0b\0", 6);
  EXPECT_THAT(ErrorFrom([&] { Read(little, {.decoding = {"utf-16"}}); }),
              testing::AllOf(HasSubstr("utf-16le"), HasSubstr("utf-16be")));
  EXPECT_THAT(ErrorFrom([&] { Read("\xFF\xFE" + little, {.decoding = {"utf-16be"}}); }),
              HasSubstr("utf-16le"));
  EXPECT_EQ(Read(little, {.decoding = {"utf-16le"}}), "|a b");
}

TEST(Reading, StopsAtABadByteUnlessToldWhatItIs) {
  const std::string latin1 = "caf\xE9 noir\n";
  EXPECT_THAT(
      ErrorFrom([&] { Read(latin1); }),
      testing::AllOf(HasSubstr("a.txt: the byte at offset 3 (0xE9)"), HasSubstr("--encoding")));
  EXPECT_EQ(Read(latin1, {.decoding = {"latin1"}}, 3), "|café noir");
  EXPECT_EQ(Read(latin1, {.decoding = {"utf-8", Decoding::BadBytes::kReplace}}),
            "|caf\uFFFD noir replaced 1");
  const std::string utf16(
      "\xFF\xFE"
      "a\0 \0b\0",
      8);
  EXPECT_EQ(Read(utf16, {.decoding = {"utf-16"}}, 2), "|a b");
  EXPECT_THAT(ErrorFrom([&] { Read(utf16.substr(2)); }), HasSubstr("UTF-16"));
  EXPECT_THAT(ErrorFrom([&] { Read("a", {.decoding = {"klingon"}}); }), HasSubstr("not known"));
}

TEST(Reading, PlacesABadByteWhereverBuffersAndShardsEnd) {
  for (const std::size_t offset : {65534, 65535, 65536, 200001}) {
    for (const char* bad : {"\xE8\xAA x", "\xE8\xAA", "\xFF"}) {
      const std::string text = Repeat("ab ", 70000).substr(0, offset) + bad;
      for (const int shards : {1, 3}) {
        EXPECT_THAT(ErrorFrom([&] { Read(text, {}, shards); }),
                    HasSubstr("offset " + std::to_string(offset) + " "));
      }
    }
  }
}

TEST(Reading, DropsAnOverlongTokenWholeAndKeepsLongOnesApart) {
  const std::string url = Repeat("x", 999);
  EXPECT_EQ(Read(url + "1 " + url + "2"), "|" + url + "1 " + url + "2");
  EXPECT_EQ(Read("a " + Repeat("語", 5000) + " b"), "|a b dropped 1");
  EXPECT_EQ(Read("a " + Repeat("語", 1'000'000) + "\u3000b"), "|a b dropped 1");
}

TEST(Reading, NeedsNoAsciiSpaceToBoundItsMemory) {
  EXPECT_TRUE(Read("x " + Repeat("東京\u3000", 250'000)) == "|x" + Repeat(" 東京", 250'000));
  EXPECT_TRUE(Read("x " + Repeat("A-1,", 300'000), kProse) == "|x" + Repeat(" a-1", 300'000));
  EXPECT_TRUE(Read("x " + Repeat("word,", 250'000), kProse) == "|x" + Repeat(" word", 250'000));
}

TEST(ListFiles, WalksFoldersInAFixedOrderWithoutHiddenFiles) {
  const TemporaryFolder folder;
  for (const char* name : {"b", "a/z", ".git/x", ".DS_Store"}) folder.Write(name, "x");
  EXPECT_THAT(ListFiles(std::vector{folder.path()}), ElementsAre(folder / "a/z", folder / "b"));
}

TEST(WordTable, AgreesWithAMap) {
  Rng rng({5});
  WordTable table;
  std::map<std::string, WordId> map;
  for (int i = 0; i < 20000; ++i) {
    std::string word(rng.Below(20), 'a');
    for (char& letter : word) letter = rng.Below(8) == 0 ? 'b' : 'a';
    ASSERT_EQ(table.Find(word).has_value(), map.contains(word));
    ASSERT_EQ(table.Intern(word), map.try_emplace(word, map.size()).first->second);
  }
  for (const auto& [word, id] : map) EXPECT_EQ(table[id], word);
}

TEST(Vocabulary, RanksByCountAndThenByBytes) {
  const std::vector<std::vector<WordCount>> groups = {
      {{"é", 2}, {"abcdefghz", 2}}, {}, {{"rare", 1}, {"z", 2}}, {{"abcdefgh", 2}}, {{"zz", 3}}};
  EXPECT_THAT(Vocabulary::Ranked(groups, 0, 2).Words(),
              ElementsAre("zz", "abcdefgh", "abcdefghz", "z", "é", "rare"));
  EXPECT_THAT(Vocabulary::Ranked(groups, 2, 1).Words(), ElementsAre("zz", "abcdefgh"));
}

}  // namespace
}  // namespace wordshard
