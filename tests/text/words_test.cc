#include <gmock/gmock.h>

#include "wordshard/base/random.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

std::string Words(std::string_view text, TextRules rules = {}) {
  rules.tokenize = TextRules::Tokenize::kWords;
  std::string words;
  Tokenizer(rules).Split(text, [&](std::string_view word) { words.append(word) += ' '; });
  return words.substr(0, words.size() - 1);
}

TEST(Lowercase, RespellsNoWordThatIsLowerCaseAlready) {
  const TextRules lower = {.lowercase = true};
  EXPECT_EQ(Spell("Maße Masse İskele iskele ΟΔΟΣ", lower), "maße masse iskele iskele οδος");
  for (const char* word : {"maße", "οδος", "ﬁn", "µm", "ılık", "ᾳ", "և"})
    EXPECT_EQ(Spell(word, lower), word);
  EXPECT_EQ(Spell("ILIK İskele", {.lowercase = true, .language = "tr"}), "ılık iskele");
  EXPECT_EQ(Spell("ILIK", {.lowercase = true, .language = "fr"}), "ilik");
}

TEST(Words, HaveOneSpellingForThoseThatLookAlike) {
  for (const std::vector<const char*>& forms : std::vector<std::vector<const char*>>{
           {"don't", "don’t", "don‘t", "donʼt", "don´t", "don`t", "don＇t"},
           {"office", "oﬃce", "of\u00ADfice", "of\u200Bfice", "\u200Eoffice\u200F", "of\u200Cfice",
            "ｏｆｆｉｃｅ", "𝐨𝐟𝐟𝐢𝐜𝐞"},
           {"IL-6", "IL\u20106", "IL\u20116"},
           {"μm", "\u00B5m"},
           {"café", "cafe\u0301", "cafe\u00AD\u0301"},
           {"❤", "❤\uFE0F"},
           {"ガス", "ｶﾞｽ"},
           {"人", "\u2F08"}}) {
    for (const char* form : forms) EXPECT_EQ(Words(form), forms[0]) << form;
  }
  for (const char* word : {"x2", "ʻāina", "می\u200Cخواهم", "ㅋㅋ", "น้ำ"})
    EXPECT_EQ(Words(word), word);
  EXPECT_EQ(Words("\u015Fi \u0219i", {.language = "ro"}), "\u0219i \u0219i");
  EXPECT_EQ(Words("\u015Fi", {.language = "tr"}), "\u015Fi");
}

TEST(Words, KeepNamesTagsAndEmojiWhole) {
  EXPECT_EQ(Words("IL-6 COVID-19 #MeToo C++ 😀 🚲 _very_ new_york"),
            "IL-6 COVID-19 #MeToo C++ 😀 🚲 very new_york");
  EXPECT_EQ(Words("(SARS-CoV-2), TNF-α; C#/F#. CD4+ AT&T well-known"),
            "SARS-CoV-2 TNF-α C# F# CD4+ AT&T well-known");
  EXPECT_EQ(Words("CO₂ H₂O"), "CO₂ H₂O");
  EXPECT_EQ(Words("1914-1918 yes--no -a- a+b #1 ## @ __ © 3.5%"), "1914 1918 yes no a a b 1 3.5");
  EXPECT_EQ(Words("hi😀😀!👍🏽🇫🇷🇩🇪👩\u200D🔬\U0001FAE9"),
            "hi 😀 😀 👍🏽 🇫🇷 🇩🇪 👩\u200D🔬 \U0001FAE9");
}

TEST(Words, DoNotDependOnWhereIcusVersionsDiffer) {
  EXPECT_EQ(Words("<user@example.com> @handle, @a_ note:this"),
            "user@example.com @handle @a_ note this");
  EXPECT_EQ(Words("a\uFE55b a\U000105C0b \U0002EBF0"), "a b a\U000105C0b \U0002EBF0");
  const std::string masked = "L\u0605\u06DC";
  EXPECT_EQ(Tokenizer({.tokenize = TextRules::Tokenize::kWords}).LastBoundary(masked), 1U);
  EXPECT_EQ(Words("EU:n", {.language = "fi"}), "EU:n");
}

TEST(Words, LoseTheirElisionsInALanguageThatHasThem) {
  EXPECT_EQ(Words("l'eau D’eau eau qu'aujourd'hui", {.language = "fr"}),
            "l eau D eau eau qu aujourd'hui");
  EXPECT_EQ(Words("dell'acqua", {.language = "it"}), "dell acqua");
  EXPECT_EQ(Words("l'eau"), "l'eau");
}

TEST(Words, FollowTheUsersLists) {
  EXPECT_EQ(Words("贾母笑道"), "贾 母 笑 道");
  EXPECT_EQ(Words("见贾母笑道：贾母房", {.kept = "贾母\n贾母房"}), "见 贾母 笑 道 贾母房");
  EXPECT_EQ(Words("(.NET) and/or band/or can't", {.lowercase = true, .kept = ".NET\nand/or\ncan"}),
            ".net and/or band or can't");
  EXPECT_EQ(
      Words("The l’eau, the end", {.lowercase = true, .language = "fr", .stopped = "THE\nl’"}),
      "eau end");
}

TEST(Words, OfTheFirstEditionAreAsTheyWere) {
  EXPECT_EQ(Words("Straße COVID-19 don’t _very_ 😀", {.lowercase = true, .edition = 1}),
            "strasse covid 19 don’t _very_");
}

// So a prepared corpus can be read by the same rules again, and a query finds its word.
TEST(Words, StayAsTheyAreWhenReadAgain) {
  const std::vector<std::string> parts = {"a", "É", "l", "7", "-",  "_", "’", "@", "#",
                                          "+", ".", ",", " ", "😀", "ﬁ", "İ", "&"};
  Rng rng({3});
  const TextRules rules = {.lowercase = true, .language = "fr"};
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text;
    for (int i = 0; i < 8; ++i) text += parts[rng.Below(17)];
    const std::string once = Words(text, rules);
    ASSERT_EQ(Words(once, rules), once) << text;
  }
}

}  // namespace
}  // namespace wordshard
