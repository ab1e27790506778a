// Every method. A new one is a new file and a row in this table.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wordshard/cooc/counts_file.h"
#include "wordshard/methods/block_method.h"
#include "wordshard/methods/method_options.h"
#include "wordshard/methods/start.h"
#include "wordshard/methods/stream_method.h"

namespace wordshard {

using DeclareGroup = void (*)(MethodOptions&, OptionSet&);

struct Method {
  std::string name;
  std::string family;                // What help and messages call it and its variants.
  std::vector<DeclareGroup> groups;  // The options that it uses beyond the common ones.
  // Sets the open options, for a corpus of so many tokens.
  void (*fill_defaults)(MethodOptions&, std::uint64_t tokens);
  // The options, besides --dim, that a starting model settles. It may give --dim too, or be null.
  Settings (*settled_by)(const MethodOptions&, Start start);
  // One of these two is null.
  std::unique_ptr<StreamMethod> (*make_stream)(const MethodOptions&, const Corpus&, Start,
                                               int threads);
  std::unique_ptr<BlockMethod> (*make_block)(const MethodOptions&, const Vocabulary&, Start);
  std::uint64_t fewest_tokens = 100'000;  // Of prose, for vectors that are of use.
  // For messages: the options that make its model smaller, and the remedy for a run that met no
  // pair.
  std::string size_options = "--dim";
  std::string remedy_for_no_pairs = "Give more text.";
  // Both or neither: whether its model holds those of all narrower windows, and how to write one.
  bool (*holds_narrower)(const MethodOptions&);
  void (*write_narrower)(const Hdf5File& wide, int window, Hdf5File& narrow);

  [[nodiscard]] bool trains_on_counts() const { return make_block != nullptr; }
};

[[nodiscard]] std::span<const Method> Methods();

// The families that train on counts, as "A, B and C".
[[nodiscard]] std::string CountingFamilies();
// The widest window that a method counts at by default. Counts at it serve them all.
[[nodiscard]] int DefaultCountingWindow();

// A method with its options.
struct Recipe {
  std::size_t method_index = Methods().size();
  MethodOptions options;

  void DeclareMethod(OptionSet& option);
  // Gives the options that were left open their preset's values, for a corpus of so many tokens.
  void FillDefaults(std::uint64_t tokens) { method().fill_defaults(options, tokens); }
  // Throws if options contradict each other.
  void Check() const;
  // The counts that can take the place of the text, if any can. Fill the defaults first.
  [[nodiscard]] std::optional<CountsShape> CountsNeeded() const;
  // The values that a starting model requires of some options.
  [[nodiscard]] Settings SettledBy(Start start) const;
  // Whether the model for any narrower window is a part of this one's. See Method::write_narrower.
  [[nodiscard]] bool HoldsNarrowerWindows() const;

  [[nodiscard]] const Method& method() const { return Methods()[method_index]; }
  // The method's name, and only the options that it uses.
  [[nodiscard]] Settings Used() const;
  // For each of those, the value that a stored run had if it does not record one.
  [[nodiscard]] Settings Unrecorded() const;
};

// The preset of stored work. Before there were presets, all had the reference's values.
[[nodiscard]] inline Preset PresetOf(const Settings& stored) {
  const auto found = stored.find("preset");
  return found != stored.end() && found->second == Setting("tuned") ? Preset::kTuned
                                                                    : Preset::kReference;
}

}  // namespace wordshard
