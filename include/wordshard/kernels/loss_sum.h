// A loss, summed in double precision, and how many terms it has.
#pragma once

namespace wordshard {

struct LossSum {
  double loss = 0;
  double terms = 0;
  void operator+=(const LossSum& more) {
    loss += more.loss;
    terms += more.terms;
  }
};

}  // namespace wordshard
