// What a user should hear about the vocabulary that a corpus gave.
#pragma once

#include "loading/vocabulary_union.h"

namespace wordshard {

// These two throw AgreedError if too few words are left to train.
void CheckEnoughWords(const VocabularyUnion::Found& found, const TextOptions& options);
void CheckListedWords(const Job& job, const WordTable& listed, const Vocabulary& found,
                      const std::string& path);

// Prose that is split at white space alone learns "war", "war," and "War" apart.
void ReportScatteredForms(const Job& job, const Vocabulary& words, const TextRules& rules);

}  // namespace wordshard
