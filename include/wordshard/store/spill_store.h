// Holds bulk data in memory up to a limit, and in a scratch file beyond it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace wordshard {

// Safe to use from several threads. The one scratch file has no name, so it is private and goes
// when the process does, however that happens.
class SpillStore {
 public:
  // Immutable bytes, released when the blob is destroyed. It must not outlive its store.
  class Blob {
   public:
    Blob() = default;
    [[nodiscard]] std::size_t size() const { return contents_ ? contents_->size : 0; }
    void Read(std::size_t offset, std::span<std::byte> destination) const;
    // Empties it, and gives its pages back to the system and not to the heap.
    void Discard();
    // The whole blob: in place if it is in memory, and otherwise read into `buffer`.
    template <class Plain>
    [[nodiscard]] std::span<const Plain> View(std::vector<Plain>& buffer) const {
      const std::size_t count = size() / sizeof(Plain);
      if (count == 0) return {};
      if (contents_->memory) return {reinterpret_cast<Plain*>(contents_->memory.get()), count};
      buffer.resize(count);
      Read(0, std::as_writable_bytes(std::span(buffer)));
      return buffer;
    }

   private:
    friend class SpillStore;
    struct Contents {
      ~Contents();
      SpillStore* store = nullptr;
      std::size_t size = 0;
      std::unique_ptr<std::byte[]> memory;  // Null if spilled.
      std::uint64_t file_offset = 0;
    };
    std::unique_ptr<Contents> contents_;
  };

  SpillStore(std::uint64_t memory_limit, std::string scratch_folder);
  SpillStore(const SpillStore&) = delete;
  SpillStore& operator=(const SpillStore&) = delete;
  ~SpillStore();

  [[nodiscard]] Blob Put(std::span<const std::byte> bytes);

  [[nodiscard]] std::uint64_t bytes_in_memory() const;
  // All that ever went to the file.
  [[nodiscard]] std::uint64_t bytes_spilled() const;

 private:
  void Release(const Blob::Contents& contents);

  const std::uint64_t memory_limit_;
  const std::string scratch_folder_;
  mutable std::mutex mutex_;
  std::uint64_t bytes_in_memory_ = 0;
  std::uint64_t file_end_ = 0;
  int file_ = -1;  // Made at the first spill.
};

}  // namespace wordshard
