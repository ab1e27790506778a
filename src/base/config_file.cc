#include "wordshard/base/config_file.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "wordshard/base/settings.h"
#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

namespace po = boost::program_options;

// Up to a # that is not within quotes. A quote opens only at the start of a word.
std::string_view WithoutComment(std::string_view value) {
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (value[i] == '#') return value.substr(0, i);
    const bool opens =
        (value[i] == '"' || value[i] == '\'') &&
        (i == 0 || value[i - 1] == ' ' || value[i - 1] == '\t' || value[i - 1] == ',');
    const std::size_t close = opens ? value.find(value[i], i + 1) : value.npos;
    if (close != value.npos) i = close;
  }
  return value;
}

// Boost parses one line at a time, since it keeps no line numbers.
void ParseAssignment(std::string_view line, ConfigEntry& entry) {
  std::istringstream stream{std::string(line)};
  const po::options_description no_options;
  std::vector<po::option> parsed;
  try {
    parsed = po::parse_config_file(stream, no_options, true).options;
  } catch (const po::error&) {
    throw entry.Fault("this line is not 'name = value', and a comment starts with #");
  }
  entry.name = OptionName(AsciiLower(parsed.at(0).string_key));
  if (entry.name.starts_with("--")) entry.name.erase(0, 2);
  // Boost's own value ends at any #.
  std::string& value = entry.value = Trim(WithoutComment(line.substr(line.find('=') + 1)));
  if (value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0]) {
    value = value.substr(1, value.size() - 2);
  }
}

}  // namespace

std::vector<ConfigSection> ReadConfigFile(const std::string& path) {
  std::ifstream file(path);
  if (std::filesystem::is_directory(path)) errno = EISDIR;
  if (!file || std::filesystem::is_directory(path)) throw SystemError("read", path);
  std::vector<ConfigSection> sections = {{{path}}};
  std::string whole(std::istreambuf_iterator<char>(file), {});
  boost::replace_all(whole, "\r\n", "\n");
  boost::replace_all(whole, "\r", "\n");
  boost::replace_all(whole, "\u00A0", " ");  // Text pasted from the web has no-break spaces.
  std::istringstream lines(whole);
  std::string text;
  for (std::uint64_t number = 1; std::getline(lines, text); ++number) {
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    ConfigEntry entry{path, number};
    if (text.find('\0') != std::string::npos) throw entry.Fault("this is not UTF-8 text");
    const std::string_view line = Trim(text);
    if (line.empty() || line[0] == ';' || line[0] == '#') continue;
    if (line[0] != '[') {
      ParseAssignment(line, entry);
      sections.back().entries.push_back(entry);
      continue;
    }
    const std::size_t end = line.rfind(']');
    if (end == std::string_view::npos) throw entry.Fault("this heading has no closing ]");
    entry.value = Trim(line.substr(1, end - 1));
    sections.push_back({entry});
  }
  return sections;
}

}  // namespace wordshard
