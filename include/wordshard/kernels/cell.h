// A non-zero cell of a block, as training takes it.
#pragma once

#include <cstdint>

namespace wordshard {

struct Cell {
  std::uint16_t row = 0;
  std::uint16_t column = 0;
  float value = 0;
};

}  // namespace wordshard
