// What a command reads and writes, and the one check that no file is lost by it.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace wordshard {

// `label` is the option as the user knows it, such as "--output". An empty path is passed over.
class FileUses {
 public:
  enum class Writing {
    kReplaces,
    kAppends,
    kManages,  // A folder that the command makes, or a file that it keeps there.
  };

  // A file, a folder of them, or "-".
  FileUses& Reads(const std::string& label, const std::string& path);
  FileUses& Reads(const std::string& label, std::span<const std::string> paths);
  FileUses& Writes(const std::string& label, const std::string& path,
                   Writing writing = Writing::kReplaces);
  // Lets the output declared last replace the input of that label.
  FileUses& MayReplace(const std::string& label);

  // Throws if an output cannot be written, or is the same file as an input or another output,
  // by whatever name or link. Leaves nothing behind.
  void Check() const;

 private:
  struct Use {
    std::string label;
    std::string path;
    Writing writing = Writing::kReplaces;
    std::string replaceable;
  };
  void CheckSpared(const Use& input) const;

  std::vector<Use> inputs_;
  std::vector<Use> outputs_;
};

}  // namespace wordshard
