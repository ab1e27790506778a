// Tells the files that wordshard writes from users' text, so that they are never read as text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace wordshard {

inline constexpr std::string_view kHdf5Signature = "\x89HDF\r\n\x1A\n";

// How much of a file's start StartsOwnFile needs.
inline constexpr std::size_t kOwnFileStart = 64;

// A model, counts or a checkpoint; or what --log writes.
[[nodiscard]] bool StartsOwnFile(std::string_view start);
// An AtomicFile's temporary name.
[[nodiscard]] bool IsPartialName(const std::string& name);
// Either of those, a study's folder, or the file to which this process's messages go.
[[nodiscard]] bool IsOwnFile(const std::string& path);

}  // namespace wordshard
