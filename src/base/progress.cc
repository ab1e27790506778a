#include "wordshard/base/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace wordshard {
namespace {

constexpr std::string_view kClearLine = "\r\x1B[K";

// mpirun gives every rank a pipe for stderr, so there the launcher's own stderr decides.
bool OnTerminal() {
  static const bool on_terminal = [] {
    if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return isatty(STDERR_FILENO) == 1;
    std::string target(64, '\0');
    const std::string launcher_stderr = fmt::format("/proc/{}/fd/2", getppid());
    return readlink(launcher_stderr.c_str(), target.data(), target.size()) > 0 &&
           (target.starts_with("/dev/pts/") || target.starts_with("/dev/tty"));
  }();
  return on_terminal;
}

// A log that cannot be written is no reason to lose a training run, so failure is ignored.
void Write(const std::string& text) { std::fputs(text.c_str(), stderr); }

std::string FormatRate(double rate) {
  return rate >= 1e6 ? fmt::format("{:.2f}M", rate / 1e6) : fmt::format("{:.0f}k", rate / 1e3);
}

}  // namespace

void Say(std::string_view line) {
  Write(fmt::format("{}{}\n", OnTerminal() ? kClearLine : "", line));
}

Progress::Progress(std::string items, double first_fraction)
    : items_(std::move(items)), first_fraction_(first_fraction) {}

std::string Progress::Describe(const State& state) const {
  const double done = std::max(state.fraction - first_fraction_, 1e-9);
  const double seconds_left = since_start_.seconds() * (1 - state.fraction) / done;
  return fmt::format("{} {:3.0f}%  {} {}/s  loss {:.4f}  {} left", state.stage,
                     100 * state.fraction, FormatRate(state.items_per_second), items_, state.loss,
                     FormatDuration(seconds_left));
}

void Progress::Update(const State& state) {
  if (since_shown_.seconds() < (OnTerminal() ? 0.1 : 30)) return;
  if (!OnTerminal()) return Milestone(state);
  constexpr std::size_t kBarWidth = 16;
  const std::string bar(static_cast<std::size_t>(state.fraction * kBarWidth), '#');
  Write(fmt::format("{}[{:.<{}}] {}", kClearLine, bar, kBarWidth, Describe(state)));
  since_shown_ = {};
}

void Progress::Milestone(const State& state) {
  Say(Describe(state));
  since_shown_ = {};
}

}  // namespace wordshard
