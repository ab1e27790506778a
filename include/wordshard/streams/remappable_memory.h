// Memory whose pages can appear in several places.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <vector>

#include "wordshard/base/matrix.h"
#include "wordshard/base/parallel.h"

namespace wordshard {

// A matrix of zeros that starts on a huge page, and takes memory only where it is touched.
class RemappableMemory {
 public:
  static constexpr std::size_t kHugePage = std::size_t{2} << 20;

  // It is ordinary memory unless it is `mapped_again`.
  RemappableMemory(std::size_t rows, std::size_t columns, bool mapped_again);

  [[nodiscard]] MatrixView view() const { return view_; }

  // Makes these bytes, which start on a page, the same memory as those of the RemappableMemory at
  // `other`. That lasts as long as the other does.
  void AlsoMap(Interval bytes, void* other) const;
  // Adds its huge pages, if they must be asked for.
  void ListHugePages(std::vector<char*>& pages) const;
  // Call before the pages are used.
  static void AskForHugePages(int threads, std::span<char* const> pages);

  [[nodiscard]] static std::size_t PageBytes();

 private:
  std::shared_ptr<void> addresses_;  // The file is mapped over these, and goes with them.
  MatrixView view_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace wordshard
