// Swivel: fits pointwise mutual information, with a soft hinge on the pairs that were never seen.
#pragma once

#include <memory>

#include "wordshard/methods/block_method.h"
#include "wordshard/methods/method_options.h"
#include "wordshard/text/vocabulary.h"

namespace wordshard {

void FillSwivelDefaults(MethodOptions& options, std::uint64_t tokens);

// The vocabulary must outlive the method.
[[nodiscard]] std::unique_ptr<BlockMethod> MakeSwivel(const MethodOptions& options,
                                                      const Vocabulary& vocabulary, Start start);

}  // namespace wordshard
