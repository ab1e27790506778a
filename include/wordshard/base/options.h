// Options declared once, for the command line, config files, --help and a model's provenance.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "wordshard/base/config_file.h"
#include "wordshard/base/settings.h"
#include "wordshard/base/units.h"

namespace wordshard {

// Both ends are allowed.
template <class Number>
struct Range {
  Number low;
  Number high;
};

struct Option {
  enum class Kind { kSwitch, kValue, kList };

  std::string name;
  Kind kind = Kind::kValue;
  std::string placeholder;  // What --help shows for the value: "N", "PATH".
  std::string help;
  std::string shown_default;                    // Empty where the help text explains it.
  std::function<void(const std::string&)> set;  // Throws Error, saying what it accepts.
  std::function<Setting()> get;
  std::vector<std::string> choices;  // Empty unless it takes one of some names.
  std::string section;
  bool positional = false;
  bool required = false;
  bool given = false;
};

// Holds references to the declared fields, which must outlive it. A field's value at its
// declaration is its default; one outside the range stands for "worked out later".
class OptionSet {
 public:
  // Later options are listed under this heading.
  void Section(std::string title) { section_ = std::move(title); }

  // For int, std::int64_t and double.
  template <class Number>
  void operator()(const char* name, Number& field, Range<std::type_identity_t<Number>> range,
                  const char* help);
  void operator()(const char* name, bool& field, const char* help);
  void operator()(const char* name, ByteSize& field, const char* help);
  void operator()(const char* name, Duration& field, const char* help);
  void operator()(const char* name, std::string& field, const char* placeholder, const char* help);
  void operator()(const char* name, std::vector<std::string>& field, const char* placeholder,
                  const char* help);
  // `choices` names the values 0, 1, ... of an enumeration, or of an index into a table.
  template <class Enum>
  void Choice(const char* name, Enum& field, const std::vector<std::string>& choices,
              const char* help) {
    AddChoice(
        name, choices, help, [&field] { return static_cast<std::size_t>(field); },
        [&field](std::size_t index) { field = static_cast<Enum>(index); });
  }

  // These two modify the option declared last. Positional ones are filled in their order.
  void Positional() { options_.back().positional = true; }
  void Required() { options_.back().required = true; }
  // Adds --config, whose file supplies what the command line does not.
  void AcceptConfigFile();
  // What to use in place of another program's flag, or of a refused "name=value".
  void Hint(const char* typed, const char* ours) { hints_[typed] = ours; }

  // Gives one option, or one more item of a list, as the command line would. The name has no dashes
  // in front, and may have _ for -.
  void Set(const std::string& name, const std::string& value);
  // Then reads any config file, and checks that no required option is missing.
  void Parse(std::span<const std::string> arguments);
  // Sets the options that have not been given yet.
  void Apply(std::span<const ConfigEntry> entries);
  [[nodiscard]] bool given(std::string_view name) const;
  [[nodiscard]] std::span<const Option> options() const { return options_; }
  [[nodiscard]] Settings Values() const;
  // The arguments as a usage line shows them, and then the table of options.
  [[nodiscard]] std::string Usage() const;
  [[nodiscard]] std::string Help() const;

 private:
  void Add(Option option);
  void AddChoice(const char* name, const std::vector<std::string>& choices, const char* help,
                 const std::function<std::size_t()>& get,
                 const std::function<void(std::size_t)>& set);
  Option& Find(const std::string& typed);
  void Give(Option& option, const std::string& text) const;
  void ParseCommandLine(std::span<const std::string> arguments);

  std::vector<Option> options_;
  std::string section_ = "Options";
  std::string config_path_;
  std::map<std::string, std::string> hints_;
};

// The current values of what `options.Declare` declares.
template <class Options>
[[nodiscard]] Settings SettingsOf(Options options) {
  OptionSet declared;
  options.Declare(declared);
  return declared.Values();
}

}  // namespace wordshard
