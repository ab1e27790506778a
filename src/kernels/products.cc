#include "wordshard/kernels/products.h"

#include <omp.h>

#include <array>
#include <map>
#include <oneapi/dnnl/dnnl.hpp>

#include "wordshard/base/error.h"

namespace wordshard {
namespace {

dnnl_dim_t Dim(std::size_t size) { return static_cast<dnnl_dim_t>(size); }

// oneDNN takes its thread count from OpenMP, whose setting belongs to the program that calls us.
class ThisThreadOnly {
 public:
  ThisThreadOnly() { omp_set_num_threads(1); }
  ~ThisThreadOnly() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

// Later instruction sets include the bits of earlier ones.
bool CpuHas(unsigned needed) { return (dnnl_get_effective_cpu_isa() & needed) == needed; }

void Check(dnnl_status_t status) {
  if (status != dnnl_success) throw Error("oneDNN's product failed with status {}.", +status);
}

template <class Number>
dnnl::memory::desc Describe(BasicMatrixView<Number> matrix, Form form) {
  using Type = dnnl::memory::data_type;
  const Type type = sizeof(Number) == sizeof(float) ? Type::f32 : Type::bf16;
  const dnnl_dim_t rows = Dim(matrix.rows());
  const dnnl_dim_t columns = Dim(matrix.columns());
  if (form == Form::kPlain)
    return {{rows, columns}, type, dnnl::memory::dims{Dim(matrix.stride()), 1}};
  return {{columns, rows}, type, dnnl::memory::dims{1, Dim(matrix.stride())}};
}

}  // namespace

void Multiply(ConstMatrixView a, Form a_form, ConstMatrixView b, Form b_form, MatrixView c,
              bool accumulate) {
  const auto letter = [](Form form) { return form == Form::kPlain ? 'N' : 'T'; };
  const ThisThreadOnly alone;
  Check(dnnl_sgemm(letter(a_form), letter(b_form), Dim(c.rows()), Dim(c.columns()),
                   Dim(a_form == Form::kPlain ? a.columns() : a.rows()), 1, a.data(),
                   Dim(a.stride()), b.data(), Dim(b.stride()), accumulate ? 1 : 0, c.data(),
                   Dim(c.stride())));
}

// Without VNNI, pairs of products saturate at 16 bits.
bool MultipliesBytesFast() {
  return CpuHas(dnnl_cpu_isa_avx512_core_vnni) || CpuHas(dnnl_cpu_isa_avx2_vnni);
}

void MultiplyBytes(BasicMatrixView<const std::uint8_t> a, BasicMatrixView<const std::int8_t> b,
                   BasicMatrixView<std::int32_t> c) {
  const ThisThreadOnly alone;
  const std::int32_t no_offset = 0;
  Check(dnnl_gemm_u8s8s32('N', 'T', 'F', Dim(c.rows()), Dim(c.columns()), Dim(a.stride()), 1,
                          a.data(), Dim(a.stride()), 0, b.data(), Dim(b.stride()), 0, 0, c.data(),
                          Dim(c.stride()), &no_offset));
}

struct PackedMultiplier::Kernels {
  dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream{engine};
  std::map<std::array<std::size_t, 6>, dnnl::matmul> by_shape;
};

bool PackedMultiplier::Available() { return CpuHas(dnnl_cpu_isa_avx512_core_bf16); }

PackedMultiplier::PackedMultiplier() : kernels_(std::make_unique<Kernels>()) {}
PackedMultiplier::~PackedMultiplier() = default;

void PackedMultiplier::operator()(PackedView a, Form a_form, PackedView b, Form b_form,
                                  MatrixView c, bool accumulate) {
  const ThisThreadOnly alone;
  const dnnl::engine& engine = kernels_->engine;
  const dnnl::memory left(Describe(a, a_form), engine, const_cast<Bfloat16*>(a.data()));
  const dnnl::memory right(Describe(b, b_form), engine, const_cast<Bfloat16*>(b.data()));
  const dnnl::memory product(Describe(c, Form::kPlain), engine, c.data());
  dnnl::matmul& kernel =
      kernels_->by_shape[{a.rows(), a.columns(), c.columns(), static_cast<std::size_t>(a_form),
                          static_cast<std::size_t>(b_form), accumulate ? 1U : 0U}];
  if (!kernel) {
    dnnl::post_ops afterwards;
    if (accumulate) afterwards.append_sum();
    dnnl::primitive_attr attributes;
    attributes.set_post_ops(afterwards);
#if DNNL_VERSION_MAJOR >= 3
    kernel =
        dnnl::matmul({engine, left.get_desc(), right.get_desc(), product.get_desc(), attributes});
#else
    kernel =
        dnnl::matmul({{left.get_desc(), right.get_desc(), product.get_desc()}, attributes, engine});
#endif
  }
  kernel.execute(kernels_->stream,
                 {{DNNL_ARG_SRC, left}, {DNNL_ARG_WEIGHTS, right}, {DNNL_ARG_DST, product}});
  kernels_->stream.wait();
}

}  // namespace wordshard
