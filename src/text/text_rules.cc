#include "wordshard/text/text_rules.h"

#include <unicode/locid.h>

#include <set>

#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/word_list.h"

namespace wordshard {
namespace {

constexpr const char* kEditionKey = "text_rules";

// "fr" for "FR", "fra", "fr-CA" and "fr_FR.UTF-8".
std::string LanguageCode(const std::string& typed) {
  std::string code = icu::Locale(typed.c_str()).getLanguage();
  for (const char* const* known = icu::Locale::getISOLanguages(); *known != nullptr; ++known) {
    if (code == *known) return code;
  }
  throw Error("--language takes a code such as en, fr, tr or zh, not '{}'.", typed);
}

// In a fixed order, so that a list is recorded alike however its file was arranged.
std::string EntriesOf(const std::string& path) {
  const std::vector<std::string> listed = ReadListedWords(path);
  const std::set<std::string> distinct(listed.begin(), listed.end());
  return Join(std::vector(distinct.begin(), distinct.end()), "\n");
}

std::string TextOf(const Settings& recorded, const char* key) {
  const auto found = recorded.find(key);
  return found == recorded.end() ? "" : ToString(found->second);
}

// By option, with a list's words in place of its path.
Settings ValuesOf(const TextRules& rules) {
  Settings values = SettingsOf(rules);
  values["keep_words"] = rules.kept;
  values["stop_words"] = rules.stopped;
  return values;
}

void RefuseContradiction(const OptionSet& parsed, const Settings& ours, Settings theirs,
                         const std::string& path) {
  for (const auto& [key, value] : ours) {
    if (!parsed.given(OptionName(key)) || theirs[key] == value) continue;
    throw Error("--{} differs from what '{}' was made with. Leave it out.", OptionName(key), path);
  }
}

}  // namespace

void TextRules::Resolve() {
  if (!language.empty()) language = LanguageCode(language);
  if (!keep_words.empty()) kept = EntriesOf(keep_words);
  if (!stop_words.empty()) stopped = EntriesOf(stop_words);
}

Settings TextRules::Record() const {
  Settings record = ValuesOf(*this);
  for (const auto& [key, unset] : ValuesOf({})) {
    if (key != "tokenize" && key != "lowercase" && record[key] == unset) record.erase(key);
  }
  if (edition > 1 && (tokenize == Tokenize::kWords || lowercase)) record[kEditionKey] = edition;
  return record;
}

TextRules TextRules::SpellingIn(const Settings& recorded) {
  TextRules rules{.tokenize = TextOf(recorded, "tokenize") == "words" ? Tokenize::kWords
                                                                      : Tokenize::kWhitespace,
                  .lowercase = TextOf(recorded, "lowercase") == "1",
                  .language = TextOf(recorded, "language")};
  if (rules.tokenize == Tokenize::kWords || rules.lowercase) {
    rules.edition = ParseNumber<std::int64_t>(TextOf(recorded, kEditionKey)).value_or(1);
  }
  return rules;
}

TextRules TextRules::In(const Settings& recorded) {
  TextRules rules = SpellingIn(recorded);
  rules.paragraphs = TextOf(recorded, "paragraphs") == "1";
  rules.kept = TextOf(recorded, "keep_words");
  rules.stopped = TextOf(recorded, "stop_words");
  return rules;
}

void TextRules::FollowModel(const OptionSet& parsed, const Settings& recorded,
                            const std::string& path) {
  if (!recorded.contains("tokenize")) return;
  TextRules theirs = In(recorded);
  if (parsed.given("paragraphs")) theirs.paragraphs = paragraphs;  // It changes no word.
  RefuseContradiction(parsed, ValuesOf(*this), ValuesOf(theirs), path);
  *this = std::move(theirs);
}

bool TextRules::FollowEdition(const Settings& recorded) {
  const TextRules theirs = In(recorded);
  if (!recorded.contains("tokenize") || ValuesOf(theirs) != ValuesOf(*this)) return false;
  edition = theirs.edition;
  return true;
}

Settings TextOptions::Record() const {
  Settings record = SettingsOf(*this);
  for (const auto& rule : SettingsOf(rules)) record.erase(rule.first);
  record.merge(rules.Record());
  return record;
}

void TextOptions::CheckAgainstCounts(const OptionSet& parsed, const Settings& recorded,
                                     const std::string& path) const {
  Settings ours = ValuesOf(rules);
  ours.merge(SettingsOf(*this));
  Settings theirs = recorded.contains("tokenize") ? ValuesOf(TextRules::In(recorded)) : Settings();
  theirs.insert(recorded.begin(), recorded.end());
  RefuseContradiction(parsed, ours, theirs, path);
}

}  // namespace wordshard
