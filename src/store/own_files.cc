#include "wordshard/store/own_files.h"

#include <fnmatch.h>

#include <filesystem>
#include <fstream>

namespace wordshard {

namespace fs = std::filesystem;

bool StartsOwnFile(std::string_view start) {
  const std::string text(start.substr(0, kOwnFileStart));
  return start.starts_with(kHdf5Signature) ||
         fnmatch(R"({"epoch": *, "epoch_ended": *)", text.c_str(), 0) == 0;
}

bool IsPartialName(const std::string& name) {
  std::string pattern = "*.";
  for (int digit = 0; digit < 8; ++digit) pattern += "[0-9a-f]";
  return fnmatch((pattern + ".partial").c_str(), name.c_str(), 0) == 0;
}

bool IsOwnFile(const std::string& path) {
  std::error_code reported_by_its_reader;
  const fs::path file(path);
  if (fs::is_directory(file, reported_by_its_reader)) {
    return fs::exists(file / "study.json", reported_by_its_reader) &&
           fs::exists(file / "models", reported_by_its_reader);
  }
  if (IsPartialName(path)) return true;
  if (!fs::is_regular_file(file, reported_by_its_reader)) return false;
  if (fs::equivalent(file, "/dev/stderr", reported_by_its_reader)) return true;
  std::string start(kOwnFileStart, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return StartsOwnFile(start);
}

}  // namespace wordshard
