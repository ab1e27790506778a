#include "wordshard/base/config_file.h"

#include <gmock/gmock.h>

#include "support/files.h"

namespace wordshard {
namespace {

TEST(ConfigFile, LetsQuotesProtectAHash) {
  const TemporaryFolder folder;
  for (const auto& [line, value] : {std::pair{R"(corpus = "c#.txt")", "c#.txt"},
                                    {R"(corpus='c# f#.txt'  # It's "quoted".)", "c# f#.txt"},
                                    {R"(corpus = bob's.txt # Bob's)", "bob's.txt"},
                                    {R"(corpus = "a=b" # c = d)", "a=b"},
                                    {R"(corpus = "open # a note)", "\"open"}}) {
    EXPECT_EQ(ReadConfigFile(folder.Write("a.ini", line)).at(0).entries.at(0).value, value);
  }
}

}  // namespace
}  // namespace wordshard
