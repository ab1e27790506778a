// Measures what this machine can do at best, for tools/bench: machine-limits THREADS.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "wordshard/base/parallel.h"
#include "wordshard/base/strings.h"
#include "wordshard/base/units.h"
#include "wordshard/kernels/products.h"
#include "wordshard/kernels/rows.h"

namespace wordshard {
namespace {

std::vector<Matrix> OnesForEach(int threads, std::size_t rows, std::size_t columns) {
  std::vector<Matrix> matrices(threads);
  for (Matrix& matrix : matrices) {
    matrix = Matrix(rows, columns);
    std::ranges::fill(matrix.view().padded(), 1);
  }
  return matrices;
}

// In billions a second, from the best of several tries, since noise only slows a try down.
double BestRate(int threads, double amount_each, const std::function<void(std::size_t)>& work) {
  double best = 0;
  for (int attempt = 0; attempt < 15; ++attempt) {
    const Stopwatch clock;
    ParallelFor(threads, threads, [&](std::size_t index, int /*thread*/) { work(index); });
    best = std::max(best, threads * amount_each / clock.seconds() / 1e9);
  }
  return best;
}

double ProductGflops(int threads) {
  constexpr std::size_t kSide = 2000;
  const std::vector<Matrix> factors = OnesForEach(threads, kSide, kSide);
  std::vector<Matrix> products = OnesForEach(threads, kSide, kSide);
  return BestRate(threads, 2.0 * kSide * kSide * kSide, [&](std::size_t i) {
    Multiply(factors[i].view(), Form::kPlain, factors[i].view(), Form::kPlain, products[i].view());
  });
}

double MemoryGbps(int threads) {
  constexpr std::size_t kValues = std::size_t{1} << 26;
  std::vector<Matrix> rows = OnesForEach(threads, 1, kValues);
  return BestRate(threads, kValues * sizeof(float), [&](std::size_t i) {
    AddScaledRow(0.5F, rows[i].view().data(), rows[i].view().data(), kValues);
  });
}

}  // namespace
}  // namespace wordshard

int main(int argc, char** argv) {
  const int threads = argc > 1 ? wordshard::ParseNumber<int>(argv[1]).value_or(1) : 1;
  fmt::print("{{\"float32_gflops\": {}, \"memory_gbps\": {}}}\n", wordshard::ProductGflops(threads),
             wordshard::MemoryGbps(threads));
}
