#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <map>
#include <thread>

#include "loading/corpora.h"
#include "support/files.h"

namespace wordshard {
namespace {

using testing::HasSubstr;

TEST(TextSource, KeepsReadyTokensAndSplitsRawLines) {
  Job job(Communicator::World(), {.threads = 2});
  const TextSource source = [](TextBatch& batch) {
    batch.AddLine("New York, again\r\n");
    for (const char* token : {"New York", "", "e\u0301,", "The"}) batch.AddToken(token);
    batch.AddToken(std::string(1001, 'a'));
    batch.EndLine();
    batch.AddLine("one\nthe two");
    return false;
  };
  EXPECT_EQ(
      LinesOf(job, LoadCorpus(job, {.source = source}, {.min_count = 1})),
      (Lines{{"New", "York,", "again"}, {"New York", "e\u0301,", "The"}, {"one"}, {"the", "two"}}));
  const TextRules prose = {.tokenize = TextRules::Tokenize::kWords,
                           .lowercase = true,
                           .paragraphs = true,
                           .stopped = "the"};
  EXPECT_EQ(LinesOf(job, LoadCorpus(job, {.source = source}, {.rules = prose, .min_count = 1})),
            (Lines{{"new", "york", "again", "new york", "é,"}, {"one", "two"}}));
}

TEST(TextSource, GivesEveryFrequentTokenInOrderFromTheCallingThread) {
  for (const std::uint32_t longest_line : {8U, 100'000U}) {
    Rng rng({longest_line});
    Lines lines;
    std::map<std::string, int> counts;
    for (std::size_t tokens = 0; tokens < 60'000; tokens += lines.back().size()) {
      lines.emplace_back(rng.Below(longest_line));
      for (std::string& word : lines.back()) {
        ++counts[word = std::string(rng.Below(40), 'w') + std::to_string(rng.Below(500))];
      }
    }
    Lines frequent = lines;
    for (auto& line : frequent) std::erase_if(line, [&](auto& word) { return counts[word] < 4; });
    std::erase_if(frequent, [](const auto& line) { return line.empty(); });

    std::size_t next = 0;
    const TextSource mixed = [&, caller = std::this_thread::get_id()](TextBatch& batch) {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      const std::vector<std::string>& line = lines.at(next);
      if (next / 5000 % 2 == 0) {
        batch.AddLine(fmt::format("{}", fmt::join(line, " ")));
      } else {
        for (const std::string& word : line) batch.AddToken(word);
        batch.EndLine();
      }
      return ++next < lines.size();
    };
    for (const auto& [source, threads] : {std::pair(mixed, 1), {ReadyTokens(lines), 3}}) {
      Job job(Communicator::World(), {.threads = threads, .memory = {200'000}});
      EXPECT_TRUE(LinesOf(job, LoadCorpus(job, {.source = source}, {.min_count = 4})) == frequent);
    }
  }
}

TEST(TextSource, RefusesWhatIsNotText) {
  TextBatch batch;
  batch.AddLine("a");
  EXPECT_THAT(ErrorFrom([&] { batch.AddLine("caf\xE9"); }),
              HasSubstr("line 2 of the corpus is not"));
  EXPECT_THAT(ErrorFrom([&] { batch.AddToken({"a\0b", 3}); }), HasSubstr("NUL"));
}

struct Interrupt {};

bool Endless(TextBatch& batch) {
  while (!batch.full()) batch.AddLine("the cat and the dog and the rest of them");
  return true;
}

TEST(TextSource, LetsTheCallersExceptionsThrough) {
  Job job(Communicator::World(), {.threads = 2});
  int calls = 0;
  const auto interrupt_at = [&](int call) {
    if (job.world().is_coordinator() && ++calls == call) throw Interrupt();
  };
  const TextSource failing = [&](TextBatch& batch) {
    interrupt_at(20);
    return Endless(batch);
  };
  for (const CorpusInput& input :
       {CorpusInput{.source = failing},
        CorpusInput{.source = Endless, .check_cancelled = [&] { interrupt_at(3); }}}) {
    calls = 0;
    if (job.world().is_coordinator()) {
      EXPECT_THROW((void)LoadCorpus(job, input, {}), Interrupt);
    } else {
      EXPECT_THROW((void)LoadCorpus(job, input, {}), AgreedError);
    }
  }
  // No message of the failed runs may be left over.
  const Lines lines = {{"a", "b"}};
  EXPECT_EQ(LinesOf(job, LoadCorpus(job, {.source = ReadyTokens(lines)}, {.min_count = 1})), lines);
}

}  // namespace
}  // namespace wordshard
