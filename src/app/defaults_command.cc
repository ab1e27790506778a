// wordshard defaults.
#include <cstdlib>
#include <limits>

#include "wordshard/app/command.h"
#include "wordshard/base/json.h"
#include "wordshard/methods/method_table.h"

namespace wordshard {
namespace {

class DefaultsCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    recipe_.DeclareMethod(option);
    option("tokens", tokens_, {0, std::numeric_limits<std::int64_t>::max()},
           "The corpus's size, which some defaults follow. 'train --dry-run' prints it.");
    option("set", changes_, "NAME=VALUE",
           "Options of train, such as preset=reference, which other defaults follow.");
  }

  [[nodiscard]] FileUses Files() const override { return {}; }

  int Run(const OptionSet& /*parsed*/) override {
    OptionSet declared;
    recipe_.options.Declare(declared);
    for (const std::string& change : changes_) {
      const std::size_t sign = change.find('=');
      if (sign == std::string::npos) throw Error("--set takes NAME=VALUE, not '{}'.", change);
      declared.Set(change.substr(0, sign), change.substr(sign + 1));
    }
    recipe_.FillDefaults(tokens_);
    Print(JsonText(ToJson(recipe_.Used())) + '\n');
    return EXIT_SUCCESS;
  }

 private:
  Recipe recipe_;
  std::int64_t tokens_ = 16'000'000;
  std::vector<std::string> changes_;
};

}  // namespace

std::unique_ptr<Command> MakeDefaultsCommand() { return std::make_unique<DefaultsCommand>(); }

}  // namespace wordshard
