// GloVe, and WOVe, which is a GloVe fit for each distance with the vectors side by side.
#pragma once

#include <memory>

#include "wordshard/methods/block_method.h"
#include "wordshard/methods/method_options.h"
#include "wordshard/text/vocabulary.h"

namespace wordshard {

// The tuned preset's. Counts take it too, so that they give the model that the text would.
inline constexpr int kGloveWindow = 12;

void FillGloveDefaults(MethodOptions& options, std::uint64_t tokens);
void FillWoveDefaults(MethodOptions& options, std::uint64_t tokens);
[[nodiscard]] Settings SettledByWoveStart(const MethodOptions& options, Start start);

// The vocabulary must outlive the method.
[[nodiscard]] std::unique_ptr<BlockMethod> MakeGlove(const MethodOptions& options,
                                                     const Vocabulary& vocabulary, Start start);
// Without split_dim, a distance's fit is the same at every window.
[[nodiscard]] std::unique_ptr<BlockMethod> MakeWove(const MethodOptions& options,
                                                    const Vocabulary& vocabulary, Start start);

}  // namespace wordshard
