// Opening, querying, scoring and saving a model.
#include <array>
#include <mutex>

#include "python/bindings.h"
#include "wordshard/base/copy.h"
#include "wordshard/eval/evaluation.h"
#include "wordshard/eval/test_set_options.h"
#include "wordshard/model/conversion.h"
#include "wordshard/model/embedding.h"
#include "wordshard/model/queries.h"

namespace wordshard::python {
namespace {

using Strings = std::vector<std::string>;
using Rows = py::array_t<float, py::array::c_style | py::array::forcecast>;

template <class Declare>
void Parse(const Strings& arguments, const Declare& declare) {
  OptionSet option;
  declare(option);
  option.Parse(arguments);
}

void DeclareThreads(OptionSet& option, int& threads) { option("threads", threads, {1, 4096}, ""); }

LoadOptions LoadOptionsIn(const Strings& arguments) {
  LoadOptions loading;
  Parse(arguments, [&](OptionSet& option) {
    loading.Declare(option);
    DeclareThreads(option, loading.threads);
  });
  return loading;
}

// h5py may share our HDF5 library, which need not be safe for threads. The GIL keeps us apart.
std::optional<py::gil_scoped_release> ReleaseGilUnless(bool uses_hdf5) {
  if (uses_hdf5) return std::nullopt;
  return std::make_optional<py::gil_scoped_release>();
}

void Ignore(std::string_view /*note*/) {}

Model Load(const std::string& path, const Strings& arguments, bool all_parts) {
  const LoadOptions loading = LoadOptionsIn(arguments);
  const auto released = ReleaseGilUnless(Hdf5File::IsHdf5(path));
  return loading.Load(path, all_parts ? ModelParts::kAll : ModelParts::kSubwords, Ignore);
}

Conversion ConversionTo(const std::string& path, const Strings& arguments) {
  Conversion conversion{path, FormatByName(path)};
  Parse(arguments, [&](OptionSet& option) {
    option.Choice("format", conversion.format, ModelFormatNames(), "");
    option("replace-spaces", conversion.space_replacement, "", "");
  });
  conversion.Check();
  return conversion;
}

py::list ListOf(const Strings& notes) {
  py::list list;
  for (const std::string& note : notes) list.append(TextOf(note));
  return list;
}

py::object SettingsOfModel(const Model& model) {
  py::dict settings;
  for (const auto& [name, value] : model.settings) {
    const auto* text = std::get_if<std::string>(&value);
    settings[TextOf(name)] = text != nullptr ? py::object(TextOf(*text)) : py::cast(value);
  }
  return settings;
}

py::list WordsOf(const Model& model) {
  py::list words(model.vocabulary.size());
  for (WordId id = 0; id < model.vocabulary.size(); ++id) {
    words[id] = TextOf(model.vocabulary.word(id));
  }
  return words;
}

py::array VectorsOf(const Model& model, const Strings& words) {
  py::array_t<float> vectors({words.size(), model.dim()});
  float* next = vectors.mutable_data();
  for (const std::string& word : words) {
    if (const auto row = model.Find(word)) {
      next = CopyRange(model.vectors.row(*row), next);
    } else {
      next = CopyRange(RequiredVector(model, word).row(0), next);
    }
  }
  return vectors;
}

py::object NgramsOf(const py::object& owner) {
  const Model& model = owner.cast<const Model&>();
  if (!model.subwords) return py::none();
  const auto& [rule, buckets] = model.subwords->index;
  return py::make_tuple(rule.shortest, rule.longest, rule.buckets,
                        py::array_t<std::uint32_t>(std::ssize(buckets), buckets.data()),
                        ViewOf(model.subwords->vectors.view(), owner));
}

// Its JSON, and the notes from reading the sets.
py::tuple Evaluate(const Model& model, const Strings& arguments, int threads) {
  TestPaths paths;
  EvalOptions options;
  Parse(arguments, [&](OptionSet& option) {
    DeclareTestSets(option, paths);
    options.Declare(option);
  });
  const TestSets sets = TestSets::Load(paths);
  if (sets.empty()) throw Error("name at least one test set.");
  if (options.subwords && !model.subwords) throw Error("--subwords needs a model with n-grams.");
  std::string json;
  {
    const py::gil_scoped_release released;
    const Lexicon lexicon(model.Copy(options.parts()), options.case_rule);
    json = Evaluation::Run(lexicon, sets, options, threads).Json();
  }
  return py::make_tuple(TextOf(json), ListOf(sets.notes));
}

// What queries need beside the model, made when it is first used. Any Python threads may share it.
class Queries {
 public:
  Queries(const Model& model, const Strings& arguments)
      : model_(model),
        threads_(LoadOptionsIn(arguments).ThreadCount()),
        embedder_(model, threads_) {}

  py::list NearWords(const Strings& words, std::size_t count) {
    return Answer(words.size(), count,
                  [&](std::size_t i) { return Query::Near(model_, words[i]); });
  }

  py::list NearVectors(const Rows& vectors, std::size_t count) {
    const auto dim = static_cast<std::size_t>(vectors.shape(1));
    return Answer(vectors.shape(0), count, [&](std::size_t i) {
      return Query::Near(model_, std::span(vectors.data() + i * dim, dim));
    });
  }

  py::list Analogies(const std::vector<std::array<std::string, 3>>& questions,
                     const Strings& arguments, std::size_t count) {
    AnalogyRule rule = AnalogyRule::kAdd;
    Parse(arguments, [&](OptionSet& option) { EvalOptions::DeclareRule(option, rule); });
    return Answer(questions.size(), count, [&](std::size_t i) {
      return Query::Analogy(model_, questions[i][0], questions[i][1], questions[i][2], rule);
    });
  }

  Strings Tokenize(const std::string& text) {
    const std::lock_guard lock(embedding_);
    return embedder_.Tokenize(text);
  }

  py::array Embed(const std::vector<Embedder::Text>& texts, const Strings& arguments) {
    EmbeddingOptions options;
    Parse(arguments, [&](OptionSet& option) { options.Declare(option); });
    return ArrayOf([&] {
      const py::gil_scoped_release released;
      const std::lock_guard lock(embedding_);
      return embedder_.Embed(texts, options).vectors;
    }());
  }

  py::tuple Score(const Strings& arguments) const { return Evaluate(model_, arguments, threads_); }

 private:
  py::list Answer(std::size_t size, std::size_t count,
                  const std::function<Query(std::size_t)>& ask) {
    constexpr std::size_t kBetweenSignals = 1024;
    py::list answers;
    for (std::size_t first = 0; first < size; first += kBetweenSignals) {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      std::vector<Query> queries;
      for (std::size_t i = first; i < std::min(size, first + kBetweenSignals); ++i) {
        queries.push_back(ask(i));
      }
      for (const Ranking& ranking : Search(queries, count)) {
        py::list entries;
        for (const auto [row, score] : ranking) {
          entries.append(py::make_tuple(TextOf(model_.vocabulary.word(row)), score));
        }
        answers.append(entries);
      }
    }
    return answers;
  }

  std::vector<Ranking> Search(std::span<const Query> queries, std::size_t count) {
    if (!search_) search_.emplace(model_.vectors.view(), threads_);  // The GIL makes it once.
    const py::gil_scoped_release released;
    return Query::Answer(queries, *search_, count);
  }

  const Model& model_;
  int threads_;
  std::optional<VectorSearch> search_;
  std::mutex embedding_;
  Embedder embedder_;
};

}  // namespace

void BindModel(py::module_& module) {
  py::class_<Model>(module, "Model")
      .def("size", [](const Model& model) { return model.vocabulary.size(); })
      .def("words", WordsOf)
      .def("counts",
           [](const Model& model) {
             const std::vector<std::uint64_t>& counts = model.vocabulary.counts();
             return py::array_t<std::uint64_t>(std::ssize(counts), counts.data());
           })
      .def("vectors",
           [](const py::object& self) {
             return ViewOf(self.cast<const Model&>().vectors.view(), self);
           })
      .def("word_rows",
           [](const py::object& self) {
             return ViewOf(self.cast<const Model&>().word_rows.view(), self);
           })
      .def("ngrams", NgramsOf)
      .def("settings", SettingsOfModel)
      .def("notes", [](const Model& model) { return ListOf(model.notes); })
      .def("find", &Model::Find)
      .def("spell",
           [](const Model& model, std::string_view word) {
             const auto row = model.Find(word);
             return row ? std::string(model.vocabulary.word(*row)) : model.Spelling(word);
           })
      .def("vectors_of", VectorsOf)
      .def("similarity", Similarity);

  py::class_<Queries>(module, "Queries")
      .def(py::init<const Model&, const Strings&>(), py::keep_alive<1, 2>())
      .def("near_words", &Queries::NearWords)
      .def("near_vectors", &Queries::NearVectors)
      .def("analogies", &Queries::Analogies)
      .def("tokenize", &Queries::Tokenize)
      .def("embed", &Queries::Embed)
      .def("evaluate", &Queries::Score);

  py::class_<Conversion>(module, "Conversion")
      .def(py::init(&ConversionTo))
      .def("takes_all_parts", &Conversion::takes_all_parts)
      .def("save",
           [](const Conversion& conversion, const Model& model) {
             const auto released = ReleaseGilUnless(conversion.format == ModelFormat::kHdf5);
             conversion.Save(model);
           })
      .def("convert",
           [](const Conversion& conversion, const std::string& input, const Strings& arguments) {
             conversion.Convert(input, LoadOptionsIn(arguments), Ignore);
           });

  module.def("is_hdf5", Hdf5File::IsHdf5);
  module.def("load", Load);
}

}  // namespace wordshard::python
