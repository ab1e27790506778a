// Aligning and comparing models, and the association test.
#include <atomic>
#include <mutex>
#include <thread>

#include "python/bindings.h"
#include "wordshard/compare/alignment.h"
#include "wordshard/compare/change.h"
#include "wordshard/compare/stability.h"
#include "wordshard/eval/association.h"
#include "wordshard/eval/evaluation.h"
#include "wordshard/model/formats.h"
#include "wordshard/text/word_list.h"

namespace wordshard::python {
namespace {

using Strings = std::vector<std::string>;
using Runs = std::vector<std::pair<std::string, const Model*>>;

std::vector<NamedModel> Named(const Runs& runs) {
  std::vector<NamedModel> named;
  for (const auto& [name, model] : runs) named.push_back({name, model});
  return named;
}

// Does the work without the GIL, and stops it at Ctrl-C. What it says becomes Python's warnings.
void Attend(const std::function<void()>& work) {
  std::mutex saying;
  Strings said;
  const auto keep = [&](std::string_view line) {
    const std::lock_guard lock(saying);
    said.emplace_back(line);
  };
  std::atomic<bool> interrupted = false;
  Stopwatch since_asked;
  const auto cancelled = [&, caller = std::this_thread::get_id()] {
    if (std::this_thread::get_id() == caller && !interrupted && since_asked.seconds() > 0.1) {
      since_asked = {};
      const py::gil_scoped_acquire acquired;
      interrupted = PyErr_CheckSignals() != 0;
    }
    return interrupted.load();
  };
  const Observer observer{.note = keep, .warning = keep, .cancelled = cancelled};
  try {
    const py::gil_scoped_release released;
    const Observing observing(observer);
    work();
  } catch (...) {
    if (!interrupted) throw;
  }
  if (interrupted) throw py::error_already_set();
  for (const std::string& line : said) {
    py::module_::import("warnings").attr("warn")(TextOf(line), py::none(), 2);
  }
}

// Parses `arguments`, and returns the number of threads.
int Parse(const Strings& arguments, const std::function<void(OptionSet&)>& declare) {
  LoadOptions loading;
  OptionSet option;
  option("threads", loading.threads, {1, 4096}, "");
  declare(option);
  option.Parse(arguments);
  return loading.ThreadCount();
}

Model Aligned(const Runs& pair, const Strings& anchors, const Strings& arguments) {
  const int threads = Parse(arguments, [](OptionSet& /*option*/) {});
  const std::vector<NamedModel> models = Named(pair);
  Model aligned;
  Attend([&] { aligned = Align(models.at(0), models.at(1), anchors, threads).model; });
  return aligned;
}

py::str Compared(const Runs& runs, const std::optional<Runs>& against, const Strings& words,
                 const Strings& arguments) {
  CompareOptions options{.words = words};
  const int threads = Parse(arguments, [&](OptionSet& option) { options.Declare(option); });
  std::string json;
  Attend([&] {
    json = against ? Change::Between(Named(runs), Named(*against), options, threads).Json()
                   : Stability::Of(Named(runs), options, threads).Json();
  });
  return TextOf(json);
}

py::str Associated(const Runs& runs, const std::array<std::pair<std::string, Strings>, 4>& lists,
                   const Strings& arguments) {
  EvalOptions options;
  Parse(arguments, [&](OptionSet& option) { options.Declare(option); });
  AssociationLists named;
  for (std::size_t i = 0; i < lists.size(); ++i) named[i] = {lists[i].first, lists[i].second};
  std::string json;
  Attend([&] {
    AssociationTest test(named);
    for (const auto& [name, model] : runs) {
      test.Add(options.LexiconOf(model->Copy(options.parts()), name));
    }
    json = test.Result().Json();
  });
  return TextOf(json);
}

// Without the n-grams, which may be far larger.
Model LoadVectors(const std::string& path) {
  std::optional<py::gil_scoped_release> released;
  if (!Hdf5File::IsHdf5(path)) released.emplace();  // As in model_binding.cc.
  return LoadModel(path, ModelParts::kVectors, [](std::string_view /*note*/) {});
}

}  // namespace

void BindComparing(py::module_& module) {
  module.def("align", Aligned);
  module.def("compare", Compared);
  module.def("weat", Associated);
  module.def("load_vectors", LoadVectors);
  module.def("read_words", ReadListedWords);
}

}  // namespace wordshard::python
