// Which vector instructions the kernels use. By default, the best that the CPU has.
#pragma once

#include <string>

namespace wordshard {

// Such as "AVX2". Highway calls AVX-512 "AVX3".
[[nodiscard]] std::string InstructionSet();

// Call before any kernel. Nodes with and without AVX-512 then give the same bits.
void UseAtMostAvx2();

}  // namespace wordshard
