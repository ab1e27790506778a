#include "wordshard/checkpoints/monitor.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace wordshard {

RunLog::RunLog(const Job& job, const std::string& path) {
  job.world().Together([&] {
    if (path.empty() || !job.world().is_coordinator()) return;
    file_.reset(std::fopen(path.c_str(), "ae"));
    if (!file_) throw SystemError("write", path);
  });
}

void RunLog::Write(const std::string& object) const {
  if (!file_) return;
  // A log that cannot be written is no reason to lose the run.
  std::fprintf(file_.get(), "%s\n", object.c_str());
  std::fflush(file_.get());
}

Monitor::Monitor(const Run& run, const std::string& items, std::uint64_t steps_per_epoch,
                 Baseline baseline)
    : run_(run),
      items_(items),
      steps_per_epoch_(steps_per_epoch),
      baseline_(baseline),
      step_(run.checkpoints.resumed() ? run.checkpoints.resumed()->WholeAttribute("step") : 0),
      progress_(items, static_cast<double>(step_) / static_cast<double>(total_steps())) {
  const Hdf5File* resumed = run.checkpoints.resumed();
  if (resumed == nullptr) return;
  losses_ = resumed->ReadArray<double>("loss");
  const auto partial = resumed->ReadArray<double>("epoch_loss");
  epoch_loss_ = {partial.at(0), partial.at(1)};
  run.job.Say(fmt::format("resuming at epoch {}, {}% through it", step_ / steps_per_epoch + 1,
                          step_ % steps_per_epoch * 100 / steps_per_epoch));
}

Interval Monitor::Next(std::uint64_t most) const {
  const std::uint64_t epoch_end = (step_ / steps_per_epoch_ + 1) * steps_per_epoch_;
  return {step_, std::min({step_ + most, epoch_end, total_steps()})};
}

void Monitor::Report(std::uint64_t end, const Tally& tally,
                     const std::function<void(Hdf5File*)>& save_parameters, bool may_save) {
  using Need = Checkpoints::Need;
  Absorb();
  step_ = end;
  const Traffic traffic = TrafficSoFar();
  const Need need_here = run_.checkpoints.need();
  sums_ = {tally.items,
           tally.loss.loss,
           tally.loss.terms,
           static_cast<double>(traffic.bytes_sent - traffic_at_start_.bytes_sent),
           traffic.seconds_waiting - traffic_at_start_.seconds_waiting,
           need_here == Need::kByTime ? 1.0 : 0.0,
           need_here == Need::kBySignal ? 1.0 : 0.0};
  summing_ = run_.job.world().StartAllreduce(std::span<double>(sums_), Reduction::kSum);
  unabsorbed_ = true;
  if (need_ != Need::kNone || step_ % steps_per_epoch_ == 0) Absorb();
  if (need_ == Need::kNone || !may_save || step_ == total_steps()) return;

  run_.checkpoints.Save(std::exchange(need_, Need::kNone), [&](Hdf5File* file) {
    save_parameters(file);
    if (file == nullptr) return;
    file->WriteAttributes({{"step", static_cast<std::int64_t>(step_)}});
    WriteLosses(*file);
    file->WriteArray<double>("epoch_loss", {epoch_loss_.loss, epoch_loss_.terms});
  });
}

void Monitor::Absorb() {
  if (!std::exchange(unabsorbed_, false)) return;
  summing_.Wait();
  // A run can blow up, and be of no use, well short of overflow. Sound losses are below 100.
  constexpr double kWildMeanLoss = 1e6;
  if (!std::isfinite(sums_[kLoss]) || sums_[kLoss] > kWildMeanLoss * sums_[kTerms]) {
    throw AgreedError("{}", Divergence());
  }
  if (sums_[kTimeIsUp] > 0) need_ = std::max(need_, Checkpoints::Need::kByTime);
  if (sums_[kSignalled] > 0) need_ = Checkpoints::Need::kBySignal;
  items_done_ += sums_[kItems];
  epoch_loss_ += {sums_[kLoss], sums_[kTerms]};

  const Progress::State state = {static_cast<double>(step_) / static_cast<double>(total_steps()),
                                 static_cast<int>(epoch()), run_.epochs,
                                 items_done_ / clock_.seconds(),
                                 epoch_loss_.loss / std::max(epoch_loss_.terms, 1.0)};
  const bool epoch_ended = step_ % steps_per_epoch_ == 0;
  if (epoch_ended) {
    losses_.push_back(state.loss);
    JudgeEpoch();
    epoch_loss_ = {};
  }
  if (!run_.job.world().is_coordinator()) return;
  epoch_ended ? progress_.Milestone(state) : progress_.Update(state);
  if (!epoch_ended && since_logged_.seconds() < 10) return;
  since_logged_ = {};
  run_.log.Write(fmt::format(
      R"({{"epoch": {}, "epoch_ended": {}, "fraction": {:.4f}, "seconds": {:.3f}, "loss": {}, )"
      R"("{}_per_second": {:.0f}, "bytes_sent": {:.0f}, "seconds_waiting": {:.3f}}})",
      epoch(), epoch_ended, state.fraction, clock_.seconds(), state.loss, items_,
      state.items_per_second, sums_[kBytes], sums_[kWaiting] / run_.job.world().size()));
}

void Monitor::JudgeEpoch() const {
  const bool last = step_ == total_steps();
  if (last && std::ranges::count(losses_, 0) == std::ssize(losses_)) {
    throw AgreedError("no two words were left side by side, so there was nothing to learn. {}",
                      run_.remedy_for_no_pairs);
  }
  // A starting model may fit the new text worse than zeros do.
  const double start =
      std::max(baseline_.untrained_loss, run_.starts_from_a_model ? losses_[0] : 0);
  const bool recovering = baseline_.start_is_worse &&
                          (epoch() == 1 || losses_.back() < 0.8 * losses_[losses_.size() - 2]);
  const double by_chance = 20 / std::sqrt(std::max(epoch_loss_.terms, 1.0));
  // The constant is for counts that zeros fit exactly.
  const double allowed = ((recovering ? 10 : 1.5) + by_chance) * start + 0.01;
  if (losses_.back() <= allowed) return;
  throw AgreedError(
      "training diverged in epoch {}: its loss is {:.3g}, where an untrained model has {:.3g}. "
      "Lower --learning-rate.",
      epoch(), losses_.back(), baseline_.untrained_loss);
}

void Monitor::WriteLosses(Hdf5File& file) const {
  file.WriteArray("loss", losses_);
  file.WriteAttributes({{"untrained", baseline_.untrained_loss}}, "loss");
}

std::string Monitor::Divergence() const {
  return fmt::format(
      "training diverged in epoch {}: the loss or a parameter has grown without bound. Lower "
      "--learning-rate.",
      epoch());
}

void Monitor::CheckFinite(ConstMatrixView parameters) const {
  if (!AllFinite(parameters)) throw Error("{}", Divergence());
}

}  // namespace wordshard
