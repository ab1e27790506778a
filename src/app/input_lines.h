// Standard input in batches of lines, for commands that answer many at once.
#pragma once

#include <string>
#include <vector>

namespace wordshard {

class InputLines {
 public:
  // The lines that have arrived, waiting only for the first; none at the end. So a program that
  // sends one line and waits for its answer gets it. They end in LF, CRLF or CR.
  [[nodiscard]] std::vector<std::string> Next();

 private:
  std::string unfinished_;
  bool after_return_ = false;
  bool started_ = false;
  bool ended_ = false;
};

}  // namespace wordshard
