#include "wordshard/checkpoints/checkpoints.h"

#include <sys/file.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <thread>

#include "wordshard/store/atomic_file.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStateFile = "checkpoint.h5";
constexpr const char* kFinishedFile = "checkpoint.finished";

std::atomic<bool> signalled = false;

std::string DescribeChange(const std::string& name, const std::string& before,
                           const std::string& now) {
  if (name.starts_with("corpus_")) return "the corpus has changed";
  return fmt::format("--{} was {} and is now {}", OptionName(name), before, now);
}

}  // namespace

void CatchCheckpointSignal() {
  struct sigaction action = {};
  action.sa_handler = [](int /*signal*/) { signalled = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGUSR1, &action, nullptr);
}

Checkpoints::Checkpoints(const Job& job, CheckpointOptions options)
    : job_(job), options_(std::move(options)) {
  if (options_.resume && !enabled()) throw AgreedError("--resume needs --checkpoint DIR.");
  if (!enabled()) return;
  const Communicator& world = job.world();
  int found = 0;
  world.Together([&] {
    if (!world.is_last()) return;
    TakeFolder();
    found = fs::exists(PathOf(kStateFile)) ? 1 : 0;
  });
  if (world.Allreduce(found, Reduction::kMax) != 0) {
    world.Together([&] { resumed_.emplace(Hdf5File::Open(PathOf(kStateFile))); });
  } else if (options_.resume) {
    job.Say(fmt::format("'{}' has no checkpoint yet; starting afresh", options_.folder));
  }
}

std::string Checkpoints::PathOf(const std::string& name) const {
  return fs::path(options_.folder) / name;
}

void Checkpoints::TakeFolder() {
  std::error_code reported_below;
  fs::create_directories(options_.folder, reported_below);
  lock_.reset(std::fopen(PathOf("checkpoint.lock").c_str(), "ae"));
  if (!lock_) throw SystemError("keep checkpoints in", options_.folder);
  // A job that was just killed may hold the lock a moment longer. Where the file system has no
  // locks, files still replace each other whole.
  int locked = 0;
  for (const Stopwatch waited;
       (locked = flock(fileno(lock_.get()), LOCK_EX | LOCK_NB)) != 0 && errno == EWOULDBLOCK;) {
    if (waited.seconds() > 2.5) {
      throw Error("another job is using '{}'. Wait for it, or name another --checkpoint folder.",
                  options_.folder);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(options_.folder)) {
    const fs::path& file = entry.path();
    const bool ours = file.filename().string().starts_with("checkpoint");
    if (locked == 0 && ours && file.extension() == ".partial") fs::remove(file);
  }
  if (!options_.resume && fs::exists(PathOf(kStateFile))) {
    if (!fs::exists(PathOf(kFinishedFile))) {
      throw Error("'{}' holds an unfinished run. Add --resume to go on with it, or delete it.",
                  options_.folder);
    }
    fs::remove(PathOf(kStateFile));
  }
  CheckWritable(PathOf(kStateFile));
}

void Checkpoints::SetIdentity(Settings identity, const Settings& unrecorded) {
  identity_ = std::move(identity);
  job_.world().Together([&] {
    if (!resumed_) return;
    Settings saved = resumed_->ReadAttributes("identity");
    saved.insert(unrecorded.begin(), unrecorded.end());
    std::string change;
    for (const auto& [name, value] : identity_) {
      // A changed setting, such as --min-count, is the better explanation of a changed checksum.
      if (saved[name] == value || (!change.empty() && name.starts_with("corpus_"))) continue;
      change = DescribeChange(name, ToString(saved[name]), ToString(value));
      if (name == "method") break;
    }
    if (!change.empty()) {
      throw Error("cannot resume from '{}': {}. Undo that, or name a new --checkpoint folder.",
                  options_.folder, change);
    }
    // The run keeps the defaults that it began with, however often later versions save it.
    saved.emplace("begun_by_version", resumed_->ReadAttributes()["wordshard_version"]);
    identity_.insert(saved.extract("begun_by_version"));
  });
}

Checkpoints::Need Checkpoints::need() const {
  if (!enabled()) return Need::kNone;
  if (signalled) return Need::kBySignal;
  return since_saved_.seconds() >= options_.every.seconds ? Need::kByTime : Need::kNone;
}

void Checkpoints::Save(Need need, const std::function<void(Hdf5File*)>& write) {
  const Communicator& world = job_.world();
  if (need == Need::kBySignal) signalled = false;
  resumed_.reset();
  std::optional<Hdf5File> file;
  world.Together([&] {
    if (!world.is_last()) return;
    fs::remove(PathOf(kFinishedFile));
    file.emplace(Hdf5File::Create(PathOf(kStateFile), "checkpoint"));
    file->WriteAttributes(identity_, "identity");
  });
  write(file ? &*file : nullptr);
  world.Together([&] {
    if (file) file->Commit();
  });
  since_saved_ = {};
  job_.Say(fmt::format("saved a checkpoint in '{}'", options_.folder));
  if (need == Need::kBySignal && options_.on_signal == CheckpointOptions::OnSignal::kStop) {
    throw StoppedAtCheckpoint("stopped on a signal. Run again with --resume to go on.");
  }
}

void Checkpoints::MarkFinished() const {
  if (lock_) AtomicFile(PathOf(kFinishedFile)).Commit();
}

}  // namespace wordshard
