// Reading declared options from the command line and from config files.
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <set>

#include "wordshard/base/error.h"
#include "wordshard/base/option_hints.h"
#include "wordshard/base/options.h"
#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

namespace po = boost::program_options;

// A negative number is a value. Any other word after a dash is meant as an option.
bool LooksLikeFlag(const std::string& argument) {
  return argument.size() > 1 && argument[0] == '-' && !ParseNumber<double>(argument);
}

}  // namespace

void OptionSet::Give(Option& option, const std::string& text) const {
  try {
    option.set(text);
  } catch (const Error& accepted) {
    const auto hint = hints_.find(option.name + '=' + text);
    throw Error("--{} takes {}, not '{}'{}", option.name, accepted.what(), text,
                hint != hints_.end() ? "; use " + hint->second : "");
  }
  option.given = true;
}

void OptionSet::Set(const std::string& name, const std::string& value) {
  try {
    Give(Find("--" + OptionName(name)), value);
  } catch (const Error& error) {
    throw Error("{}.", error.what());
  }
}

Option& OptionSet::Find(const std::string& typed) {
  std::vector<std::string> names;
  for (Option& option : options_) {
    if (option.positional) continue;
    if ("--" + option.name == typed) return option;
    names.push_back(option.name);
  }
  throw Error("there is no option {}{}", typed, NameHint(typed, names, hints_));
}

void OptionSet::ParseCommandLine(std::span<const std::string> arguments) {
  po::options_description description;
  for (const Option& option : options_) {
    if (option.positional) continue;
    auto* value = po::value<std::vector<std::string>>();
    if (option.kind == Option::Kind::kSwitch) value->zero_tokens();
    if (option.kind == Option::Kind::kList) value->multitoken();
    description.add_options()(option.name.c_str(), value);
  }
  // Boost would take an unknown flag for one more value of a list.
  for (const std::string& argument : arguments) {
    if (argument == "--") break;
    if (LooksLikeFlag(argument)) Find(argument.substr(0, argument.find('=')));
  }
  namespace style = po::command_line_style;
  const auto parsed =
      po::command_line_parser({arguments.begin(), arguments.end()})
          .options(description)
          .style(style::allow_long | style::long_allow_adjacent | style::long_allow_next)
          .run();
  for (const po::option& entry : parsed.options) {
    if (entry.position_key < 0) {
      Option& option = Find("--" + entry.string_key);
      if (option.kind == Option::Kind::kSwitch) Give(option, "true");
      for (const std::string& value : entry.value) {
        if (value.starts_with("--")) throw Error("--{} needs a value", option.name);
        Give(option, value);
      }
      continue;
    }
    const auto open = std::ranges::find_if(options_, [](const Option& option) {
      return option.positional && (!option.given || option.kind == Option::Kind::kList);
    });
    if (open == options_.end()) throw Error("'{}' belongs to no option", entry.value.at(0));
    Give(*open, entry.value.at(0));
  }
}

void OptionSet::Apply(std::span<const ConfigEntry> entries) {
  std::set<const Option*> set_here;
  for (const ConfigEntry& entry : entries) {
    try {
      Option& option = Find("--" + entry.name);
      if (option.name == "config") throw Error("one config file cannot name another");
      if (option.given && !set_here.contains(&option)) continue;
      if (!set_here.insert(&option).second && option.kind != Option::Kind::kList) {
        throw Error("{} is set twice", option.name);
      }
      Give(option, entry.value);
    } catch (const Error& error) {
      throw entry.Fault(error.what());
    }
  }
}

void OptionSet::Parse(std::span<const std::string> arguments) {
  try {
    ParseCommandLine(arguments);
  } catch (const std::exception& error) {
    throw Error("{}.", error.what());
  }
  if (!config_path_.empty()) {
    std::vector<ConfigEntry> entries;
    for (const ConfigSection& section : ReadConfigFile(config_path_)) {
      entries.insert(entries.end(), section.entries.begin(), section.entries.end());
    }
    Apply(entries);
  }
  for (const Option& option : options_) {
    if (!option.required || option.given) continue;
    if (!option.positional) throw Error("--{} is missing. {}", option.name, option.help);
    const auto list = std::ranges::find_if(options_, [](const Option& other) {
      return other.given && !other.positional && other.kind == Option::Kind::kList;
    });
    if (list == options_.end()) throw Error("{} is missing. {}", option.placeholder, option.help);
    throw Error("{0} is missing. --{1} takes all the values that follow it, so put {0} before it.",
                option.placeholder, list->name);
  }
}

}  // namespace wordshard
