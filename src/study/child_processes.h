// Runs pieces of work side by side, each in a process of its own.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace wordshard {

// Calls work(index) for each index below `count` in a forked child, `at_once` at a time, and waits
// for all. A child's time and memory are its own, and its crash harms no other. `failed` is told in
// this process of each child that threw or was killed. MPI must not have been started.
void RunInChildren(std::size_t count, int at_once, const std::function<void(std::size_t)>& work,
                   const std::function<void(std::size_t, const std::string& cause)>& failed);

}  // namespace wordshard
