#include "wordshard/cooc/block_grid.h"

#include "wordshard/base/error.h"

namespace wordshard {

BlockGrid::BlockGrid(std::size_t words, std::size_t block_size)
    : words_(words), blocks_(DivideRoundingUp(words, block_size)) {
  if (blocks_ <= kMostBlocks) return;
  throw Error("--block-size {} cuts {} words into more than {} blocks. Raise it to {} or more.",
              block_size, words, kMostBlocks, DivideRoundingUp(words, kMostBlocks));
}

}  // namespace wordshard
