// Which words' means of n-grams are held, and for how long. See HeldMeans.
#pragma once

#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "wordshard/methods/row_lists.h"

namespace wordshard {

class HeldWords {
 public:
  struct Terms {
    std::span<const float> kept_counts;  // Of each word, in an epoch.
    std::size_t rows = 0;
    double rate = 0;
    int holders = 1;       // How many sets of means train at once.
    bool may_damp = true;  // Whether it may lower the paces in the lists.
  };
  // `lists` must outlive this.
  HeldWords(InputLists& lists, const Terms& terms);
  // Of the means for one copy of the inputs.
  [[nodiscard]] static std::uint64_t Bytes(const InputLists& lists, const Terms& terms,
                                           std::size_t dim);

  // For each of the first words, the mean number of uses that it is held for.
  [[nodiscard]] const std::vector<int>& uses() const { return uses_; }
  // The means for one copy of the inputs. Safe from several threads.
  [[nodiscard]] HeldMeans& MeansOf(MatrixView inputs);

 private:
  const InputLists& lists_;
  std::vector<int> uses_;
  std::mutex mutex_;
  std::map<const float*, HeldMeans> means_;
};

}  // namespace wordshard
