#include "wordshard/text/file_uses.h"

#include <algorithm>
#include <filesystem>

#include "wordshard/base/error.h"
#include "wordshard/store/atomic_file.h"
#include "wordshard/text/input_files.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

bool SameFile(const std::string& first, const std::string& second) {
  std::error_code reported_by_its_user;
  return fs::equivalent(first, second, reported_by_its_user);
}

// An empty file may be the log of a run that was stopped early.
bool HoldsData(const std::string& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing) && !fs::is_empty(path, missing);
}

}  // namespace

FileUses& FileUses::Reads(const std::string& label, const std::string& path) {
  if (!path.empty()) inputs_.push_back({label, path == "-" ? "/dev/stdin" : path});
  return *this;
}

FileUses& FileUses::Reads(const std::string& label, std::span<const std::string> paths) {
  for (const std::string& path : paths) Reads(label, path);
  return *this;
}

FileUses& FileUses::Writes(const std::string& label, const std::string& path, Writing writing) {
  if (!path.empty()) outputs_.push_back({label, path, writing});
  return *this;
}

FileUses& FileUses::MayReplace(const std::string& label) {
  outputs_.back().replaceable = label;
  return *this;
}

void FileUses::CheckSpared(const Use& input) const {
  std::error_code reported_by_its_reader;
  if (!fs::exists(input.path, reported_by_its_reader)) return;
  const std::vector<std::string> files = ListFiles({&input.path, 1});
  for (const Use& output : outputs_) {
    if (output.replaceable == input.label || !HoldsData(output.path)) continue;
    for (const std::string& file : files) {
      if (!SameFile(output.path, file)) continue;
      throw Error("{} '{}' would {} the input '{}' ({}). Name another file.", output.label,
                  output.path, output.writing == Writing::kAppends ? "change" : "replace", file,
                  input.label);
    }
  }
}

void FileUses::Check() const {
  for (auto output = outputs_.begin(); output != outputs_.end(); ++output) {
    for (const Use& earlier : std::span(outputs_.begin(), output)) {
      if (!SameFile(earlier.path, output->path) &&
          DestinationOf(earlier.path) != DestinationOf(output->path)) {
        continue;
      }
      throw Error("{} and {} would both write '{}'. Name another file.", earlier.label,
                  output->label, output->path);
    }
  }
  if (std::ranges::any_of(outputs_, HoldsData, &Use::path)) {
    for (const Use& input : inputs_) CheckSpared(input);
  }
  for (const Use& output : outputs_) {
    if (output.writing == Writing::kReplaces) CheckWritable(output.path);
  }
}

}  // namespace wordshard
