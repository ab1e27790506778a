"""Trains gensim's word2vec as a process of its own: CORPUS OUTPUT KEYWORDS_AS_JSON."""

import json
import sys

from gensim.models import Word2Vec

if __name__ == "__main__":
    corpus, output, keywords = sys.argv[1:]
    model = Word2Vec(corpus_file=corpus, **json.loads(keywords))
    model.wv.save_word2vec_format(output, binary=True)
