// The callbacks of whoever asked for a corpus, whose exceptions must reach them unchanged.
#pragma once

#include <exception>
#include <functional>

#include "wordshard/base/units.h"
#include "wordshard/loading/corpus_loader.h"

namespace wordshard {

// For the calling thread only. What a callback throws is kept, and an Error is thrown in its place,
// on which the ranks can agree.
class Caller {
 public:
  explicit Caller(const CorpusInput& input) : input_(input) {}

  [[nodiscard]] bool has_source() const { return static_cast<bool>(input_.source); }
  bool Pull(TextBatch& batch) {
    bool more = false;
    Guard([&] { more = input_.source(batch); });
    return more;
  }
  // Cheap enough to call often.
  void CheckCancelled() {
    if (!input_.check_cancelled || (asked_ && since_asked_.seconds() < 0.02)) return;
    Guard(input_.check_cancelled);
    asked_ = true;
    since_asked_ = {};
  }
  void RethrowIfThrown() const {
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  void Guard(const std::function<void()>& callback) {
    try {
      callback();
    } catch (const std::exception& error) {
      thrown_ = std::current_exception();
      throw Error("{}", Explain(error));
    } catch (...) {
      thrown_ = std::current_exception();
      throw Error("reading the corpus was stopped.");
    }
  }

  const CorpusInput& input_;
  bool asked_ = false;
  Stopwatch since_asked_;
  std::exception_ptr thrown_;
};

}  // namespace wordshard
