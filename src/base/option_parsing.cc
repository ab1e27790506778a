// Reading declared options from the command line and from config files.
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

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

void Set(Option& option, const std::string& text) {
  try {
    option.set(text);
  } catch (const Error& accepted) {
    throw Error("--{} takes {}, not '{}'{}", option.name, accepted.what(), text,
                ValueHint(option.name, text));
  }
  option.given = true;
}

// The name and value on one line of an INI file; nothing for a comment or a section heading.
std::optional<std::pair<std::string, std::string>> ParseConfigLine(std::string_view line) {
  if (line.starts_with(';')) return std::nullopt;
  std::istringstream stream{std::string(line)};
  const po::options_description no_options;
  try {
    const auto entries = po::parse_config_file(stream, no_options, true).options;
    if (entries.empty()) return std::nullopt;
    std::string name = OptionName(AsciiLower(entries[0].string_key));
    std::string value = entries[0].value.at(0);
    if (value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0]) {
      value = value.substr(1, value.size() - 2);
    }
    return std::pair(name.starts_with("--") ? name : "--" + name, value);
  } catch (const po::error&) {
    throw Error("this line is not 'name = value', and a comment starts with #");
  }
}

}  // namespace

Option& OptionSet::Find(const std::string& typed) {
  std::vector<std::string> names;
  for (Option& option : options_) {
    if (option.positional) continue;
    if ("--" + option.name == typed) return option;
    names.push_back(option.name);
  }
  throw Error("there is no option {}{}", typed, NameHint(typed, names));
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
      if (option.kind == Option::Kind::kSwitch) Set(option, "true");
      for (const std::string& value : entry.value) {
        if (value.starts_with("--")) throw Error("--{} needs a value", option.name);
        Set(option, value);
      }
      continue;
    }
    const auto open = std::ranges::find_if(options_, [](const Option& option) {
      return option.positional && (!option.given || option.kind == Option::Kind::kList);
    });
    if (open == options_.end()) throw Error("'{}' belongs to no option", entry.value.at(0));
    Set(*open, entry.value.at(0));
  }
}

void OptionSet::ParseConfigFile(const std::string& path) {
  std::ifstream file(path);
  if (std::filesystem::is_directory(path)) errno = EISDIR;
  if (!file || std::filesystem::is_directory(path)) throw SystemError("read", path);
  std::set<const Option*> set_here;
  std::string line;
  for (std::uint64_t number = 1; std::getline(file, line); ++number) {
    if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    try {
      if (line.find('\0') != std::string::npos) throw Error("this is not UTF-8 text");
      const auto entry = ParseConfigLine(Trim(line));
      if (!entry) continue;
      Option& option = Find(entry->first);
      if (option.name == "config") throw Error("one config file cannot name another");
      if (option.given && !set_here.contains(&option)) continue;
      if (!set_here.insert(&option).second && option.kind != Option::Kind::kList) {
        throw Error("{} is set twice", option.name);
      }
      Set(option, entry->second);
    } catch (const Error& error) {
      throw InputError({.file = path, .line = number, .cause = error.what()});
    }
  }
}

void OptionSet::Parse(std::span<const std::string> arguments) {
  try {
    ParseCommandLine(arguments);
  } catch (const std::exception& error) {
    throw Error("{}.", error.what());
  }
  if (!config_path_.empty()) ParseConfigFile(config_path_);
  for (const Option& option : options_) {
    if (option.required && !option.given) {
      throw Error("{} is missing. {}", option.positional ? option.placeholder : "--" + option.name,
                  option.help);
    }
  }
}

}  // namespace wordshard
