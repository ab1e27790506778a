#include "wordshard/eval/similarity.h"

#include <algorithm>
#include <cmath>

#include "wordshard/base/random.h"
#include "wordshard/eval/correlation.h"
#include "wordshard/kernels/rows.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {

SimilarityResult ScoreSimilarity(const Lexicon& lexicon, const SimilaritySet& set) {
  SimilarityResult result{set.name, set.pairs.size()};
  Matrix vectors(2, lexicon.model().dim());
  for (const RatedPair& pair : set.pairs) {
    const bool has_first = lexicon.Lookup(pair.first, vectors.row(0));
    const bool has_second = lexicon.Lookup(pair.second, vectors.row(1));
    if (has_first && has_second) {
      result.ratings.push_back(pair.score);
      result.pair_keys.push_back(StableHash(Normalize(pair.first, true)) +
                                 StableHash(Normalize(pair.second, true)));
      // Rounding must not decide the ranks of words that are paired with themselves.
      const bool same = std::ranges::equal(vectors.row(0), vectors.row(1));
      const float cosine =
          DotRows(vectors.row(0).data(), vectors.row(1).data(), vectors.view().stride());
      result.cosines.push_back(same ? std::round(cosine) : cosine);
    } else if ((has_first || lexicon.MissesByCase(pair.first)) &&
               (has_second || lexicon.MissesByCase(pair.second))) {
      ++result.case_misses;
    }
  }
  result.spearman = Spearman(result.ratings, result.cosines);
  result.pearson = Pearson(result.ratings, result.cosines);
  return result;
}

}  // namespace wordshard
