// The settings that decide what is learnt: those that all methods share, and room for their own.
#pragma once

#include <algorithm>
#include <any>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <type_traits>
#include <typeindex>

#include "wordshard/base/options.h"
#include "wordshard/cooc/layering.h"

namespace wordshard {

// The reference programs' values are also what a stored run used for any option that it lacks.
enum class Preset { kTuned, kReference };

// Marks an option that the preset will set. No option's range includes it.
inline constexpr int kOpen = -1;

template <class Value>
void SetIfOpen(Value& option, std::type_identity_t<Value> value) {
  if (option == static_cast<Value>(kOpen)) option = value;
}

// Up to three times as many, for a corpus so small that its rows would get too few steps.
[[nodiscard]] inline int EpochsForSize(int epochs, std::uint64_t tokens) {
  const double smallness = std::sqrt(4e6 / static_cast<double>(tokens + 1));
  return static_cast<int>(std::lround(epochs * std::clamp(smallness, 1.0, 3.0)));
}

struct CommonOptions {
  Preset preset = Preset::kTuned;
  int dim = 300;
  int window = kOpen;
  int epochs = kOpen;
  double learning_rate = kOpen;
  double start_radius = kOpen;
  std::int64_t seed = 1;
  bool resample = false;

  void Declare(OptionSet& option) {
    option.Choice("preset", preset, {"tuned", "reference"},
                  "Sets the options that show no default: to ours, which follow the method and the "
                  "corpus's size, or to the reference programs'.");
    option("dim", dim, {1, 100'000}, "Numbers in each vector.");
    option("window", window, {1, kWidestWindow}, "Farthest context word, in tokens on each side.");
    option("epochs", epochs, {1, 100'000}, "Passes over the corpus or counts.");
    option("learning-rate", learning_rate, {1e-9, 1e6}, "The starting rate.");
    option("start-radius", start_radius, {1e-9, 10},
           "A vector's numbers start at random within this of zero.");
    option("seed", seed, {0, std::numeric_limits<std::int64_t>::max()},
           "Decides every random draw.");
    option("resample", resample, "Train on a bootstrap sample of the lines, drawn from --seed.");
  }
};

// Any other option belongs to a group: a struct with a Declare, in the header of the methods that
// use it, and named in their rows of the table.
struct MethodOptions {
  CommonOptions common;
  CountingOptions counting;  // Of the methods that train on counts.
  // Assigning to this, or to the whole, ends the life of any reference that Of has given.
  std::map<std::type_index, std::any> groups;

  template <class Group>
  [[nodiscard]] Group& Of() {
    return std::any_cast<Group&>(groups.try_emplace(typeid(Group), Group()).first->second);
  }
  template <class Group>
  [[nodiscard]] const Group& Of() const {
    static const Group untouched;
    const auto found = groups.find(typeid(Group));
    return found != groups.end() ? std::any_cast<const Group&>(found->second) : untouched;
  }

  // Every method's options, under headings that say which methods use them.
  void Declare(OptionSet& option);
};

}  // namespace wordshard
