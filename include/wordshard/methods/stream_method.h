// What a method that trains on runs of text tells the driver.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wordshard/base/parallel.h"
#include "wordshard/base/random.h"
#include "wordshard/kernels/window_steps.h"
#include "wordshard/store/hdf5_file.h"
#include "wordshard/text/corpus.h"

namespace wordshard {

// A matrix to train, with what the merge rule needs to know about it.
struct StreamParameter {
  std::string name;
  std::vector<float> uses;  // For each row: the steps expected to change it in an epoch.
  RowOrder stored_order;    // The rows in the order of a checkpoint, if that is another.
  float stiffness = 1;      // Scales the curvature that the kernel measures.
  // For rows that nearly every step changes. Copies take their mean, which needs neither curvature
  // nor partners.
  bool dense = false;
};

// One thread's state.
class StreamWorker {
 public:
  virtual ~StreamWorker() = default;
  virtual LossSum Train(std::span<const Token> run, float rate, Rng& rng) = 0;
  // Puts into the matrices any changes that it has kept to itself.
  virtual void Flush() = 0;
};

// Matrices are passed in the order of parameters().
class StreamMethod {
 public:
  virtual ~StreamMethod() = default;

  [[nodiscard]] virtual const std::vector<StreamParameter>& parameters() const = 0;
  // Told first: how many pairs of a process and a set of matrices train at once in the whole job,
  // and whether on several replicas.
  virtual void SetWorkers(int /*workers*/, bool /*replicas*/) {}
  // The memory that each of those pairs would take beside the matrices.
  [[nodiscard]] virtual std::uint64_t WorkerBytes(int /*workers*/, bool /*replicas*/) const {
    return 0;
  }
  // The memory of its own tables, beyond a few numbers for each word.
  [[nodiscard]] virtual std::uint64_t TableBytes() const { return 0; }
  // What an epoch takes on one core, for the cost model.
  [[nodiscard]] virtual double EpochSeconds() const = 0;
  // Sets those rows of a matrix of zeros.
  virtual void Initialize(std::size_t parameter, MatrixView matrix, Interval rows) const = 0;
  // Called from any thread, also while others train.
  [[nodiscard]] virtual std::unique_ptr<StreamWorker> MakeWorker(
      std::span<const TrainedMatrix> matrices) const = 0;
  // The mean loss of a model of zeros.
  [[nodiscard]] virtual double UntrainedLoss() const = 0;
  // Writes /vectors, and whatever else of the matrices is worth keeping. It may change them.
  virtual void Save(std::span<const MatrixView> matrices, Hdf5File& file) const = 0;
};

}  // namespace wordshard
