#include "wordshard/training/training.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>
#include <future>

#include "wordshard/base/random.h"
#include "wordshard/loading/corpus_loader.h"

namespace wordshard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TextSource Lines(int lines) {
  return [lines, rng = Rng({1})](TextBatch& batch) mutable {
    for (; lines > 0 && !batch.full(); --lines) {
      for (int i = 0; i < 8; ++i)
        batch.AddToken(fmt::format("w{}", lines % 4 * 10 + rng.Below(12)));
      batch.EndLine();
    }
    return lines > 0;
  };
}

TrainOptions Small(const std::string& method) {
  return TrainOptions::From({{"method", method}, {"dim", "8"}, {"epochs", "2"}, {"threads", "1"}});
}

std::vector<float> NumbersOf(const TrainedModel& trained) {
  const Model model = trained.Load();
  const std::span<const float> values = model.vectors.view().padded();
  return {values.begin(), values.end()};
}

TEST(Train, PrintsNothingAndTellsTheObserver) {
  TrainOptions options = Small(Methods()[0].name);
  std::vector<int> epochs;
  std::string warnings;
  const Observer observer = {
      .warning = [&](std::string_view line) { warnings += line; },
      .epoch = [&](const TrainingState& state) { epochs.push_back(state.epoch); }};
  testing::internal::CaptureStderr();
  EXPECT_EQ(Train(options, {Lines(300)}, observer).Load().dim(), 8U);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_THAT(epochs, ElementsAre(1, 2));
  EXPECT_THAT(warnings, HasSubstr("the corpus is too small"));
}

TEST(Train, RemovesItsTemporaryFile) {
  std::filesystem::path path;
  {
    const TrainedModel trained = Train(Small(Methods()[0].name), {Lines(300)});
    path = trained.path();
    EXPECT_TRUE(exists(path));
  }
  EXPECT_FALSE(exists(path.parent_path()));
}

TEST(Train, RunsSideBySideOnOneLoadedCorpus) {
  const Observer silent;
  const Observing observing(silent);
  Job job(Communicator(), {.threads = 1});
  const Corpus corpus = LoadCorpus(job, {.source = Lines(500)}, {});
  const TrainingText loaded = {.corpus = &corpus, .origin = OriginOf(corpus, {})};
  std::vector<std::future<std::vector<float>>> runs;
  for (const Method& method : Methods()) {
    runs.push_back(std::async(std::launch::async,
                              [&] { return NumbersOf(Train(Small(method.name), loaded)); }));
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::string& name = Methods()[i].name;
    EXPECT_EQ(runs[i].get(), NumbersOf(Train(Small(name), {Lines(500)}))) << name;
  }
}

TEST(Train, StopsWhereverItIsCancelled) {
  for (const Method& method : Methods()) {
    TrainOptions options = Small(method.name);
    options.resources.threads = 2;
    std::atomic<int> asked = 0;
    int patience = std::numeric_limits<int>::max();
    const Observer observer = {.cancelled = [&] { return asked++ >= patience; }};
    Train(options, {Lines(300)}, observer);
    const int most = asked;
    EXPECT_GT(most, 100) << method.name;
    for (patience = 0; patience < most; patience += 1 + patience) {
      asked = 0;
      bool stopped = false;
      try {
        Train(options, {Lines(300)}, observer);
      } catch (const Cancelled&) {
        stopped = true;
      }
      // How often it asks depends on the machine's load, so the question may never have come.
      EXPECT_EQ(stopped, asked > patience) << method.name << " at " << patience;
    }
  }
}

TEST(Train, ChecksFieldsThatWereSetDirectly) {
  const auto refusal = [](const TrainOptions& options, const char* message) {
    EXPECT_THAT([&] { Train(options, {Lines(300)}); }, ThrowsMessage<Error>(HasSubstr(message)));
  };
  refusal({}, "--method is missing");
  TrainOptions options = Small(Methods()[0].name);
  options.recipe.options.common.dim = -5;
  refusal(options, "--dim takes a whole number");

  const TrainedModel first = Train(Small(Methods()[0].name), {Lines(300)});
  options.init = first.path();
  options.recipe.options.common.dim = 9;
  options.given.clear();
  refusal(options, "--dim differs");
  options.corpus = {"text"};
  refusal(options, "give only one");
}

}  // namespace
}  // namespace wordshard
