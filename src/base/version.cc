#include "wordshard/base/version.h"

namespace wordshard {

std::string Version() { return WORDSHARD_VERSION; }

}  // namespace wordshard
