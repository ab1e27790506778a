// wordshard train.
#include <cstdlib>

#include "wordshard/app/command.h"
#include "wordshard/job/pooling.h"
#include "wordshard/training/training.h"

namespace wordshard {
namespace {

class TrainCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    options_.Declare(option, TrainOptions::Output::kRequired);
    option("dry-run", dry_run_, "Read the corpus, print the plan and what it needs, and stop.");
  }

  void Settle(OptionSet& parsed) override { options_.NoteGiven(parsed); }

  // The library checks them, for all its callers.
  [[nodiscard]] FileUses Files() const override { return {}; }

  int Run(const OptionSet& /*parsed*/) override {
    const Stopwatch clock;
    Job launched(Communicator::World(), options_.resources);
    RunPooled(launched, [&](Job& job) { dry_run_ ? Plan(job) : TrainAndTell(job, clock); });
    return EXIT_SUCCESS;
  }

 private:
  void Plan(Job& job) const {
    const TrainingPlan plan = PlanTraining(job, options_, {}, ConsoleObserver());
    if (job.world().is_coordinator()) Print(plan.text);
    CheckFits(job, plan.footprint);
  }

  void TrainAndTell(Job& job, const Stopwatch& clock) const {
    const TrainedModel model = Train(job, options_, {}, ConsoleObserver());
    job.world().Together([&] { Print(model.evaluation); });
    job.Say(fmt::format("wrote '{}' after {}", model.path(), FormatDuration(clock.seconds())));
  }

  TrainOptions options_;
  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeTrainCommand() { return std::make_unique<TrainCommand>(); }

}  // namespace wordshard
