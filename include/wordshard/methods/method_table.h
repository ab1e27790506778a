// Every method. A new one is a new file and a row in this table.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wordshard/methods/block_method.h"
#include "wordshard/methods/method_options.h"
#include "wordshard/methods/stream_method.h"
#include "wordshard/model/model.h"

namespace wordshard {

struct Method {
  std::string name;
  int window;
  int epochs;
  double learning_rate;
  // Declares the options that it uses beyond the common ones.
  void (*declare)(MethodOptions&, OptionSet&);
  // One of these two is null.
  std::unique_ptr<StreamMethod> (*make_stream)(const MethodOptions&, const Corpus&, const Model*);
  std::unique_ptr<BlockMethod> (*make_block)(const MethodOptions&, const Vocabulary&);
};

[[nodiscard]] std::span<const Method> Methods();

// A method with its options.
struct Recipe {
  std::size_t method_index = Methods().size();
  MethodOptions options;

  void DeclareMethod(OptionSet& option);
  // Gives the options that were left open the method's own values.
  void FillDefaults();

  [[nodiscard]] const Method& method() const { return Methods()[method_index]; }
  // The method's name, and only the options that it uses.
  [[nodiscard]] Settings Used() const;
};

}  // namespace wordshard
