#include "wordshard/kernels/instruction_set.h"

#include <oneapi/dnnl/dnnl.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/instruction_set.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

namespace wordshard::HWY_NAMESPACE {

const char* TargetName() { return hwy::TargetName(HWY_TARGET); }

}  // namespace wordshard::HWY_NAMESPACE

#if HWY_ONCE
namespace wordshard {

HWY_EXPORT(TargetName);
std::string InstructionSet() { return HWY_DYNAMIC_DISPATCH(TargetName)(); }

void UseAtMostAvx2() {
  hwy::DisableTargets(HWY_AVX2 - 1);  // Better targets have lower bits.
  dnnl_set_max_cpu_isa(dnnl_cpu_isa_avx2);
}

}  // namespace wordshard
#endif
