// Declaring options and describing them. Reading them is in option_parsing.cc.
#include "wordshard/base/options.h"

#include <cmath>
#include <sstream>

#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

// Whole numbers may be written as 2e6, too.
template <class Number>
std::optional<Number> ParseInRange(const std::string& text, Range<Number> range) {
  std::optional<Number> number = ParseNumber<Number>(text);
  if (const auto real = ParseNumber<double>(text);
      !number && real && *real == std::floor(*real) &&
      std::abs(*real) <= std::min(0x1p53, static_cast<double>(range.high))) {
    number = static_cast<Number>(*real);
  }
  return number && *number >= range.low && *number <= range.high ? number : std::nullopt;
}

std::string Synopsis(const Option& option) {
  std::string value = option.placeholder + (option.kind == Option::Kind::kList ? "..." : "");
  if (option.positional) return value;
  return "--" + option.name + (value.empty() ? "" : " ") + value;
}

// Continues `line` with `text`, in a column of its own.
std::string Wrapped(std::string line, const std::string& text) {
  constexpr std::size_t kIndent = 27;
  constexpr std::size_t kWidth = 100;
  std::string lines;
  bool must_break = line.size() > kIndent;
  std::istringstream words(text);
  for (std::string word; words >> word; must_break = false) {
    if (must_break || line.size() + word.size() >= kWidth) lines += std::exchange(line, "") + '\n';
    line.resize(std::max(line.size(), kIndent), ' ');
    line += ' ' + word;
  }
  return lines + line + '\n';
}

}  // namespace

void OptionSet::Add(Option option) {
  option.section = section_;
  options_.push_back(std::move(option));
}

template <class Number>
void OptionSet::operator()(const char* name, Number& field,
                           Range<std::type_identity_t<Number>> range, const char* help) {
  constexpr bool kWhole = std::is_integral_v<Number>;
  const auto get = [&field] {
    return Setting(std::conditional_t<kWhole, std::int64_t, double>{field});
  };
  const auto set = [&field, range](const std::string& text) {
    const std::optional<Number> number = ParseInRange(text, range);
    if (!number) {
      throw Error("a {}number from {} to {}", kWhole ? "whole " : "", range.low, range.high);
    }
    field = *number;
  };
  const bool has_default = field >= range.low && field <= range.high;
  Add({name, Option::Kind::kValue, kWhole ? "N" : "X", help, has_default ? ToString(get()) : "",
       set, get});
}

template void OptionSet::operator()(const char*, int&, Range<int>, const char*);
template void OptionSet::operator()(const char*, std::int64_t&, Range<std::int64_t>, const char*);
template void OptionSet::operator()(const char*, double&, Range<double>, const char*);

void OptionSet::operator()(const char* name, bool& field, const char* help) {
  const auto set = [&field](const std::string& text) {
    const std::string word = AsciiLower(text);
    field = word == "true" || word == "yes" || word == "on" || word == "1";
    if (!field && word != "false" && word != "no" && word != "off" && word != "0") {
      throw Error("true or false");
    }
  };
  Add({name, Option::Kind::kSwitch, "", help, "", set, [&field] { return std::int64_t{field}; }});
}

void OptionSet::operator()(const char* name, ByteSize& field, const char* help) {
  const auto set = [&field](const std::string& text) {
    const auto size = ParseByteSize(text);
    if (!size) throw Error("a size with a unit, such as 512M or 4G");
    field = *size;
  };
  Add({name, Option::Kind::kValue, "SIZE", help, field.bytes ? FormatBytes(field.bytes) : "", set,
       [&field] { return static_cast<std::int64_t>(field.bytes); }});
}

void OptionSet::operator()(const char* name, Duration& field, const char* help) {
  const auto set = [&field](const std::string& text) {
    const auto duration = ParseDuration(text);
    if (!duration) throw Error("a time with a unit, such as 90s, 10m or 2h");
    field = *duration;
  };
  Add({name, Option::Kind::kValue, "TIME", help, FormatDuration(field.seconds), set,
       [&field] { return field.seconds; }});
}

void OptionSet::operator()(const char* name, std::string& field, const char* placeholder,
                           const char* help) {
  const auto set = [&field](const std::string& text) {
    if (text.empty()) throw Error("a value");
    field = text;
  };
  Add({name, Option::Kind::kValue, placeholder, help, field, set, [&field] { return field; }});
}

void OptionSet::operator()(const char* name, std::vector<std::string>& field,
                           const char* placeholder, const char* help) {
  Add({name, Option::Kind::kList, placeholder, help, "",
       [&field](const std::string& text) { field.push_back(text); },
       [&field] { return Join(field, "\n"); }});
}

void OptionSet::AddChoice(const char* name, const std::vector<std::string>& choices,
                          const char* help, const std::function<std::size_t()>& get,
                          const std::function<void(std::size_t)>& set) {
  const auto chosen = [=] { return get() < choices.size() ? choices[get()] : std::string(); };
  const auto choose = [=](const std::string& text) {
    const auto found = std::ranges::find(choices, AsciiLower(text));
    if (found == choices.end()) throw Error("one of {}", Join(choices, ", "));
    set(found - choices.begin());
  };
  Add({name, Option::Kind::kValue, "NAME", fmt::format("{} One of: {}.", help, Join(choices, ", ")),
       chosen(), choose, chosen, choices});
}

void OptionSet::AcceptConfigFile() {
  (*this)("config", config_path_, "FILE",
          "An INI file of 'name = value' lines with these names. The command line wins.");
}

bool OptionSet::given(std::string_view name) const {
  return std::ranges::any_of(options_, [&](const Option& o) { return o.given && o.name == name; });
}

Settings OptionSet::Values() const {
  Settings values;
  for (const Option& option : options_) {
    std::string key = option.name;
    std::ranges::replace(key, '-', '_');
    values[key] = option.get();
  }
  return values;
}

std::string OptionSet::Usage() const {
  std::string usage;
  for (const Option& option : options_) {
    if (option.required) usage += Synopsis(option) + ' ';
    if (option.positional && !option.required) usage += '[' + Synopsis(option) + "] ";
  }
  return usage + "[OPTION...]";
}

std::string OptionSet::Help() const {
  std::string help;
  std::string section;
  for (const Option& option : options_) {
    if (option.section != section) help += '\n' + (section = option.section) + ":\n";
    const std::string suffix =
        option.shown_default.empty() ? "" : " Default: " + option.shown_default + '.';
    help += Wrapped("  " + Synopsis(option), option.help + suffix);
  }
  return help;
}

}  // namespace wordshard
