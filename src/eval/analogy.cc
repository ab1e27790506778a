#include "wordshard/eval/analogy.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <cmath>
#include <limits>

#include "wordshard/base/parallel.h"
#include "wordshard/base/strings.h"
#include "wordshard/kernels/products.h"

namespace wordshard {
namespace {

constexpr std::size_t kWordsInBatch = 1024;
constexpr std::size_t kRowsAtOnce = 256;

// Questions share few distinct words. So cosines are found once for each word, and a question costs
// only an addition for each candidate.
class Batch {
 public:
  struct Question {
    std::array<WordId, 3> given;  // Among this batch's words.
    std::vector<WordId> answers;  // Any is right.
    AnalogyTally* tally;
  };

  explicit Batch(const Lexicon& lexicon)
      : lexicon_(lexicon), vectors_(kWordsInBatch, lexicon.model().dim()) {}

  [[nodiscard]] bool full() const { return words_.size() + 3 > kWordsInBatch; }

  // False if the question cannot be asked.
  bool Add(const std::array<std::string, 4>& words, bool alternatives, AnalogyTally& tally) {
    Question question{.tally = &tally};
    for (const std::string& word : Alternatives(words[3], alternatives)) {
      if (const auto answer = lexicon_.Find(word)) question.answers.push_back(*answer);
    }
    if (question.answers.empty()) return false;
    for (std::size_t i = 0; i < 3; ++i) {
      const std::string word = Alternatives(words[i], alternatives)[0];
      if (!words_.Find(word)) {
        if (!lexicon_.Lookup(word, vectors_.row(words_.size()))) return false;
        rows_.push_back(lexicon_.Find(word));
      }
      question.given[i] = words_.Intern(word);
    }
    tally.expected.push_back(question.answers[0]);
    questions_.push_back(std::move(question));
    return true;
  }

  // Adds the answers to their tallies, and empties the batch.
  void Answer(AnalogyRule rule, int threads) {
    if (!questions_.empty()) Search(rule, threads);
    questions_.clear();
    words_ = {};
    rows_.clear();
  }

 private:
  // Those that the vocabulary has come first.
  [[nodiscard]] std::vector<std::string> Alternatives(const std::string& field, bool split) const {
    std::vector<std::string> words = {field};
    if (!split) return words;
    boost::split(words, field, [](char c) { return c == '/'; });
    for (std::string& word : words) word = std::string(Trim(word));
    std::ranges::stable_partition(words,
                                  [&](auto& word) { return lexicon_.Find(word).has_value(); });
    return words;
  }

  void Search(AnalogyRule rule, int threads) const {
    const Neighbor none = {0, -std::numeric_limits<float>::infinity()};
    std::vector best(threads, std::vector(questions_.size(), none));
    std::vector<Matrix> buffers(threads);
    for (Matrix& buffer : buffers) buffer = Matrix(words_.size(), kRowsAtOnce);
    const ConstMatrixView all = lexicon_.vectors();
    ParallelBatches(threads, all.rows(), kRowsAtOnce, [&](Interval rows, int thread) {
      const MatrixView cosines(buffers[thread].view().data(), words_.size(), rows.size());
      Multiply(vectors_.view().Slice(0, words_.size()), Form::kPlain,
               all.Slice(rows.begin, rows.size()), Form::kTransposed, cosines);
      for (std::size_t i = 0; i < questions_.size(); ++i) {
        Improve(best[thread][i], questions_[i], rule, cosines, static_cast<WordId>(rows.begin));
      }
    });
    for (std::size_t i = 0; i < questions_.size(); ++i) {
      Neighbor winner = none;
      for (const std::vector<Neighbor>& of_thread : best) {
        const auto [row, score] = of_thread[i];
        if (score > winner.score || (score == winner.score && row < winner.row))
          winner = of_thread[i];
      }
      questions_[i].tally->answers.push_back(
          std::isfinite(winner.score) &&
          std::ranges::count(questions_[i].answers, lexicon_.Canonical(winner.row)) > 0);
    }
  }

  void Improve(Neighbor& best, const Question& question, AnalogyRule rule, ConstMatrixView cosines,
               WordId first_row) const {
    const float* const a = cosines.row(question.given[0]).data();
    const float* const b = cosines.row(question.given[1]).data();
    const float* const c = cosines.row(question.given[2]).data();
    if (AnalogyScoreBound(rule, a, b, c, cosines.stride()) < best.score) return;
    for (WordId i = 0; i < cosines.columns(); ++i) {
      const float score = AnalogyScore(rule, a[i], b[i], c[i]);
      if (score <= best.score) continue;
      const WordId word = lexicon_.Canonical(first_row + i);
      if (std::ranges::any_of(question.given, [&](WordId given) { return rows_[given] == word; })) {
        continue;
      }
      best = {first_row + i, score};
    }
  }

  const Lexicon& lexicon_;
  WordTable words_;
  std::vector<std::optional<WordId>> rows_;
  Matrix vectors_;
  std::vector<Question> questions_;
};

bool IsIn(AnalogyResult::Part part, const AnalogyTally& section) {
  using enum AnalogyResult::Part;
  return part == kAll || section.syntactic() == (part == kSyntactic);
}

}  // namespace

bool AnalogyTally::syntactic() const {
  const bool bats_morphology = (name.starts_with('I') || name.starts_with('D')) &&
                               name.size() >= 3 &&
                               ParseNumber<unsigned>(std::string_view(name).substr(1, 2));
  return bats_morphology || AsciiLower(name).starts_with("gram");
}

std::size_t AnalogyTally::correct() const { return std::ranges::count(answers, true); }

double AnalogyTally::accuracy() const {
  return answers.empty() ? std::nan("")
                         : static_cast<double>(correct()) / static_cast<double>(used());
}

AnalogyTally AnalogyResult::Pooled(Part part) const {
  AnalogyTally pooled{part == Part::kAll        ? "all"
                      : part == Part::kSemantic ? "semantic"
                                                : "syntactic"};
  for (const AnalogyTally& section : sections) {
    if (!IsIn(part, section)) continue;
    pooled.total += section.total;
    pooled.answers.insert(pooled.answers.end(), section.answers.begin(), section.answers.end());
    pooled.expected.insert(pooled.expected.end(), section.expected.begin(), section.expected.end());
  }
  return pooled;
}

double AnalogyResult::Macro(Part part) const {
  double sum = 0;
  int count = 0;
  for (const AnalogyTally& section : sections) {
    if (!IsIn(part, section) || section.used() == 0) continue;
    sum += section.accuracy();
    ++count;
  }
  return count > 0 ? sum / count : std::nan("");
}

AnalogyResult ScoreAnalogies(const Lexicon& lexicon, const AnalogySet& set, AnalogyRule rule,
                             int threads) {
  AnalogyResult result{set.name};
  result.sections.reserve(set.sections.size());  // The batch points into it.
  const auto known_when_folded = [&](const std::string& word) {
    return lexicon.Find(word) || lexicon.MissesByCase(word);
  };
  Batch batch(lexicon);
  for (const AnalogySection& section : set.sections) {
    result.sections.push_back({section.name, section.questions.size()});
    for (const auto& question : section.questions) {
      if (batch.full()) batch.Answer(rule, threads);
      if (batch.Add(question, section.from_pairs, result.sections.back())) continue;
      result.case_misses += std::ranges::all_of(question, known_when_folded) ? 1 : 0;
    }
  }
  batch.Answer(rule, threads);
  return result;
}

}  // namespace wordshard
