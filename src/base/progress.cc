#include "wordshard/base/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace wordshard {
namespace {

constexpr std::string_view kClearLine = "\r\x1B[K";
constexpr std::string_view kWarning = "warning: ";

thread_local const Observer* current = nullptr;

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

class Console {
 public:
  void Line(std::string_view line) {
    const std::lock_guard lock(mutex_);
    Write(fmt::format("{}{}\n", OnTerminal() ? kClearLine : "", line));
  }

  void Show(const TrainingState& state) {
    constexpr double kSecondsBetweenLogLines = 30;
    const std::lock_guard lock(mutex_);
    if (OnTerminal()) return Write(fmt::format("{}{}", kClearLine, state.Bar()));
    if (since_written_.seconds() >= kSecondsBetweenLogLines) Write(state.Line() + '\n');
  }

 private:
  // A log that cannot be written is no reason to lose a training run, so failure is ignored.
  void Write(const std::string& text) {
    std::fputs(text.c_str(), stderr);
    since_written_ = {};
  }

  std::mutex mutex_;
  Stopwatch since_written_;
};

std::string FormatRate(double rate) {
  return rate >= 1e6 ? fmt::format("{:.2f}M", rate / 1e6) : fmt::format("{:.0f}k", rate / 1e3);
}

}  // namespace

std::string TrainingState::Line() const {
  return fmt::format("epoch {}/{} {:3.0f}%  {} {}/s  loss {:.4f}  {} left", epoch, epochs,
                     100 * fraction, FormatRate(items_per_second), items, loss,
                     FormatDuration(seconds_left));
}

std::string TrainingState::Bar() const {
  constexpr std::size_t kBarWidth = 16;
  const std::string bar(static_cast<std::size_t>(fraction * kBarWidth), '#');
  return fmt::format("[{:.<{}}] {}", bar, kBarWidth, Line());
}

const Observer& ConsoleObserver() {
  static Console console;
  static const Observer observer = {
      .note = [](std::string_view line) { console.Line(line); },
      .warning = [](std::string_view line) { console.Line(fmt::format("{}{}", kWarning, line)); },
      .progress = [](const TrainingState& state) { console.Show(state); },
      .epoch = [](const TrainingState& state) { console.Line(state.Line()); }};
  return observer;
}

const Observer& CurrentObserver() { return current != nullptr ? *current : ConsoleObserver(); }

Observing::Observing(const Observer& observer) : before_(std::exchange(current, &observer)) {}

Observing::~Observing() { current = before_; }

void Say(std::string_view line) {
  const bool warns = line.starts_with(kWarning);
  const auto& tell = warns ? CurrentObserver().warning : CurrentObserver().note;
  if (tell) tell(line.substr(warns ? kWarning.size() : 0));
}

void ThrowIfCancelled() {
  if (current != nullptr && current->cancelled && current->cancelled()) throw Cancelled();
}

Progress::Progress(std::string items, double first_fraction)
    : items_(std::move(items)), first_fraction_(first_fraction) {}

void Progress::Tell(const std::function<void(const State&)>& callback, State state) {
  const double done = std::max(state.fraction - first_fraction_, 1e-9);
  state.items = items_;
  state.seconds_left = since_start_.seconds() * (1 - state.fraction) / done;
  since_told_ = {};
  if (callback) callback(state);
}

void Progress::Update(const State& state) {
  if (since_told_.seconds() >= 0.1) Tell(CurrentObserver().progress, state);
}

void Progress::Milestone(const State& state) { Tell(CurrentObserver().epoch, state); }

}  // namespace wordshard
