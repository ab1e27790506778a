#include "loading/vocabulary_notes.h"

#include <algorithm>

namespace wordshard {

void CheckEnoughWords(const VocabularyUnion::Found& found, const TextOptions& options) {
  if (found.tokens == 0) throw AgreedError("the corpus is empty: it holds no words.");
  if (found.vocabulary.size() >= 2) return;
  const char* remedy = found.distinct_words < 2 ? "Give more text."
                       : options.max_vocab == 1 ? "Raise --max-vocab."
                                                : "Lower --min-count, or give more text.";
  throw AgreedError(
      "{} word occurs {} times or more, and training needs two. The corpus has {} tokens and {} "
      "distinct words, and the highest count is {}. {}",
      found.vocabulary.size() == 0 ? "no" : "only one", options.min_count, found.tokens,
      found.distinct_words, found.highest_count, remedy);
}

void CheckListedWords(const Job& job, const WordTable& listed, const Vocabulary& found,
                      const std::string& path) {
  std::vector<std::string_view> missing;
  for (WordId id = 0; id < listed.size(); ++id) {
    if (!found.Find(listed[id])) missing.push_back(listed[id]);
  }
  if (found.size() < 2) throw AgreedError("fewer than two words of '{}' are in the corpus.", path);
  if (missing.empty()) return;
  job.Say(fmt::format("{} of the {} entries in '{}' get no vector, such as '{}'", missing.size(),
                      listed.size(), path, missing[0]));
}

void ReportScatteredForms(const Job& job, const Vocabulary& words, const TextRules& rules) {
  if (rules.tokenize != TextRules::Tokenize::kWhitespace || !job.world().is_coordinator()) return;
  enum class Form : char { kOwn, kPunctuated, kCapitalised };
  const TextRules lower = {.lowercase = true, .language = rules.language};
  std::vector<Form> forms(words.size());
  ForEachWord(job, words.size(), [&](WordId id) {
    const std::string_view word = words.word(id);
    const auto is_other_word = [&](std::string_view form) {
      return form != word && words.Find(form);
    };
    if (is_other_word(WithoutEdgePunctuation(word))) {
      forms[id] = Form::kPunctuated;
    } else if (!rules.lowercase && is_other_word(Spell(word, lower))) {
      forms[id] = Form::kCapitalised;
    }
  });
  const auto percent = [&](std::size_t count) {
    return (100 * count + words.size() / 2) / words.size();
  };
  const std::size_t punctuated = std::ranges::count(forms, Form::kPunctuated);
  if (percent(punctuated) < 2) return;
  const auto example = std::ranges::find(forms, Form::kPunctuated) - forms.begin();
  std::string note = fmt::format(
      "note: {}% of the vocabulary is other words with punctuation attached, such as '{}'. "
      "--tokenize words joins these forms",
      percent(punctuated), words.word(static_cast<WordId>(example)));
  if (const std::size_t capitalised = std::ranges::count(forms, Form::kCapitalised)) {
    note += fmt::format(", and --lowercase another {}% that differ in case", percent(capitalised));
  }
  job.Say(note + '.');
}

}  // namespace wordshard
