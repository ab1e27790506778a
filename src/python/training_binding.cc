// Training, its options, and Python iterables as its text.
#include <atomic>

#include "python/bindings.h"
#include "wordshard/training/training.h"

namespace wordshard::python {
namespace {

// Draws lines, or sequences of tokens, from an iterable.
class Sentences {
 public:
  explicit Sentences(const py::object& sentences) : sentences_(py::iter(sentences)) {}

  // As a TextSource.
  bool Fill(TextBatch& batch) {
    // Empty tokens fill no batch, and a caller must get the chance to see a signal.
    constexpr int kMostSteps = 1 << 16;
    for (int step = 0; step < kMostSteps && !batch.full(); ++step) {
      if (tokens_) {
        AddToken(batch);
      } else if (!StartSentence(batch)) {
        return false;
      }
    }
    return true;
  }

 private:
  // Null at the end.
  static py::object Next(const py::object& iterator) {
    auto item = py::reinterpret_steal<py::object>(PyIter_Next(iterator.ptr()));
    if (!item && PyErr_Occurred() != nullptr) throw py::error_already_set();
    return item;
  }

  // Valid until the next call. Asking a str itself for UTF-8 would leave a copy in it for good.
  std::string_view Utf8Of(py::handle text) {
    if (PyUnicode_IS_COMPACT_ASCII(text.ptr())) {
      return {static_cast<const char*>(PyUnicode_DATA(text.ptr())),
              static_cast<std::size_t>(PyUnicode_GET_LENGTH(text.ptr()))};
    }
    // TextBatch refuses a lone surrogate, and names its line.
    encoded_ = py::reinterpret_steal<py::object>(
        PyUnicode_AsEncodedString(text.ptr(), nullptr, "surrogatepass"));
    if (!encoded_) throw py::error_already_set();
    return {PyBytes_AS_STRING(encoded_.ptr()),
            static_cast<std::size_t>(PyBytes_GET_SIZE(encoded_.ptr()))};
  }

  bool StartSentence(TextBatch& batch) {
    const py::object sentence = Next(sentences_);
    if (!sentence) return false;
    ++number_;
    if (py::isinstance<py::str>(sentence)) {
      batch.AddLine(Utf8Of(sentence));
      return true;
    }
    // A data set's row would give its keys as the tokens.
    if (!py::isinstance<py::list>(sentence) &&
        (py::isinstance<py::bytes>(sentence) || py::hasattr(sentence, "keys") ||
         !py::isinstance<py::iterable>(sentence))) {
      throw py::type_error(fmt::format("sentence {} is of type {}. Give a str, or a list of str.",
                                       number_, Py_TYPE(sentence.ptr())->tp_name));
    }
    tokens_ = py::iter(sentence);
    return true;
  }

  void AddToken(TextBatch& batch) {
    const py::object token = Next(tokens_);
    if (!token) {
      tokens_ = py::object();
      return batch.EndLine();
    }
    if (!py::isinstance<py::str>(token)) {
      throw py::type_error(fmt::format("sentence {} has a token of type {}. Convert it with str().",
                                       number_, Py_TYPE(token.ptr())->tp_name));
    }
    batch.AddToken(Utf8Of(token));
  }

  py::object sentences_;
  py::object tokens_;  // Of a sentence that has been begun.
  py::object encoded_;
  std::uint64_t number_ = 0;
};

struct Cancellation {
  std::atomic<bool> asked = false;
};

py::object DefaultOf(const Option& option) {
  if (option.kind == Option::Kind::kSwitch) return py::bool_(false);
  if (option.shown_default.empty()) return py::none();
  const bool number = option.placeholder == "N" || option.placeholder == "X";
  return number ? py::cast(option.get()) : py::str(option.shown_default);
}

py::list DescribeOptions() {
  TrainOptions options;
  OptionSet declared;
  options.Declare(declared);
  py::list descriptions;
  for (const Option& option : declared.options()) {
    descriptions.append(py::make_tuple(option.name, option.section, option.help, option.placeholder,
                                       option.choices, DefaultOf(option),
                                       option.kind == Option::Kind::kList, option.required));
  }
  return descriptions;
}

// Calls the listener's methods, each with the GIL, and returns what its `open` makes of the model.
py::object TrainFor(const std::vector<std::pair<std::string, std::string>>& values,
                    bool from_sentences, const py::object& listener,
                    const Cancellation& cancellation) {
  const auto text_to = [&](const char* method) {
    return [&listener, method](std::string_view line) {
      const py::gil_scoped_acquire gil;
      listener.attr(method)(TextOf(line));
    };
  };
  const auto state_to = [&](const char* method) {
    return [&listener, method](const TrainingState& state) {
      const py::gil_scoped_acquire gil;
      listener.attr(method)(py::cast(state, py::return_value_policy::copy));
    };
  };
  const Observer observer = {.note = text_to("note"),
                             .warning = text_to("warning"),
                             .progress = state_to("progress"),
                             .epoch = state_to("epoch"),
                             .cancelled = [&] { return cancellation.asked.load(); }};
  const TextSource source = [&](TextBatch& batch) {
    const py::gil_scoped_acquire gil;
    const bool more = listener.attr("fill")(&batch).cast<bool>();
    ThrowIfCancelled();
    return more;
  };
  const TrainedModel trained = [&] {
    const py::gil_scoped_release others_may_run;
    return Train(TrainOptions::From(values), {from_sentences ? source : nullptr}, observer);
  }();
  if (!trained.evaluation.empty()) observer.note(trained.evaluation);
  return listener.attr("open")(py::bytes(trained.path()));
}

}  // namespace

void BindTraining(py::module_& module) {
  const py::class_<TextBatch> opaque(module, "TextBatch");
  py::class_<Sentences>(module, "Sentences")
      .def(py::init<py::object>())
      .def("fill", &Sentences::Fill);
  py::class_<Cancellation>(module, "Cancellation")
      .def(py::init())
      .def("ask", [](Cancellation& cancellation) { cancellation.asked = true; });
  py::class_<TrainingState>(module, "TrainingState", "How far a training run has come.")
      .def_readonly("epoch", &TrainingState::epoch, "Counted from 1.")
      .def_readonly("epochs", &TrainingState::epochs)
      .def_readonly("loss", &TrainingState::loss, "The epoch's mean.")
      .def_readonly("seconds_left", &TrainingState::seconds_left)
      .def("bar", &TrainingState::Bar)
      .def("__repr__", &TrainingState::Line);
  module.def("train_options", DescribeOptions);
  module.def("train", TrainFor);
}

}  // namespace wordshard::python
