#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "arrays.hpp"
#include "bindings.hpp"
#include "drop_in/named_session.hpp"
#include "stopping.hpp"
#include "tyke/graph/printable.hpp"
#include "tyke/io/save_model.hpp"

namespace tyke::python {
namespace {

using drop_in::NamedSession;
using drop_in::Settings;

std::string text_of(nb::handle object) { return checked(to_text(object)); }

/// From a `tyke.SessionOptions`.
Settings settings_of(nb::handle options) {
  const auto entries_of = [&](const char* name) { return nb::cast<nb::dict>(options.attr(name)); };
  Settings settings;
  settings.threads = nb::cast<std::size_t>(options.attr("intra_op_num_threads"));
  settings.optimize = nb::cast<int>(nb::int_(options.attr("graph_optimization_level"))) != 0;
  settings.optimized_model_path =
      text_of(nb::module_::import_("os").attr("fsencode")(options.attr("optimized_model_filepath")));
  for (const auto [key, value] : entries_of("_entries")) settings.entries[text_of(key)] = text_of(value);
  for (const auto [key, value] : entries_of("_extents_by_name"))
    settings.extents_by_name[text_of(key)] = nb::cast<std::int64_t>(value);
  for (const auto [key, value] : entries_of("_extents_by_denotation"))
    settings.extents_by_denotation[text_of(key)] = nb::cast<std::int64_t>(value);
  Borrower borrower;
  for (const auto [key, value] : entries_of("_initializers")) {
    const std::string name = text_of(key);
    settings.initializers[name] = checked(checked_for("initializer", name, borrower.tensor(value)).clone());
  }
  return settings;
}

/// `source` is a path, or the bytes of a model. Warnings are added to the list.
NamedSession open_session(const nb::bytes& source, bool is_path, nb::handle options, nb::list warnings) {
  Settings settings = settings_of(options);
  const auto said = std::make_shared<std::vector<std::string>>();
  settings.log = [said](Severity severity, std::string_view message) {
    if (severity == Severity::warning) said->emplace_back(message);
  };
  const std::string_view content(source.c_str(), source.size());
  NamedSession session = run_stoppable(nullptr, [&](const std::atomic<bool>* cancel) -> Result<NamedSession> {
    settings.cancel = cancel;
    TYKE_ASSIGN(Model model, is_path ? model_from_file(std::string(content), settings)
                                     : model_from_bytes(content, settings));
    return NamedSession::create(std::move(model), settings);
  });
  for (const std::string& message : *said) warnings.append(to_str(printable(message)));
  return session;
}

nb::bytes with_data_inside(const nb::bytes& path, nb::handle options) {
  const Model model = checked(model_from_file({path.c_str(), path.size()}, settings_of(options)));
  const std::string bytes = checked(serialize_model(model));
  return nb::bytes(bytes.data(), bytes.size());
}

/// As ONNX writes it: "seq(map(int64,tensor(float)))".
std::string type_name(const TypeInfo& type) {
  std::string text;
  for (const TypeInfo::Layer& layer : type.layers) {
    text += layer.kind == TypeInfo::Kind::sequence   ? "seq("
            : layer.kind == TypeInfo::Kind::optional ? "optional("
                                                     : detail::formatted("map({},", layer.key);
  }
  return detail::formatted("{}tensor({}){}", text, type.element, std::string(type.layers.size(), ')'));
}

/// The name, type and shape of each.
nb::list describe_all(std::span<const NodeArg* const> values) {
  nb::list all;
  for (const NodeArg* value : values) {
    nb::list extents;
    const bool has_extents =
        value->shape() != nullptr && value->value_type().container != Container::sequence;
    for (const Dimension& dimension : has_extents ? *value->shape() : SymbolicShape()) {
      if (dimension.is_number()) {
        extents.append(dimension.extent());
      } else {
        extents.append(dimension.is_symbol() ? nb::object(to_str(dimension.symbol)) : nb::none());
      }
    }
    all.append(nb::make_tuple(to_str(value->name()), type_name(value->type()).c_str(), extents));
  }
  return all;
}

nb::tuple describe_model(const NamedSession& session) {
  const drop_in::Metadata& model = session.metadata();
  nb::dict entries;
  for (const auto& [key, value] : model.entries) entries[to_str(key)] = to_str(value);
  return nb::make_tuple(to_str(model.producer_name), to_str(model.graph_name), to_str(model.domain),
                        to_str(model.description), to_str(model.graph_description), model.version, entries);
}

/// No names mean all outputs. `buffers` is empty, or has an array or None for each name.
nb::list run(const NamedSession& session, const nb::list& names, const nb::dict& feed,
             const nb::tuple& buffers, Terminator* terminator) {
  Borrower borrower;
  std::vector<NamedValue> feeds;
  feeds.reserve(feed.size());
  for (const auto [key, object] : feed) {
    const NodeArg& input = *checked(session.find_input(text_of(key)));
    feeds.push_back(
        {input.name(), checked_for("input", input.name(), borrower.value(object, input.value_type()))});
  }
  std::vector<drop_in::Fetch> fetches(names.empty() ? session.outputs().size() : names.size());
  for (std::size_t i = 0; i < fetches.size(); ++i) {
    fetches[i].position = names.empty() ? i : checked(session.find_output(text_of(names[i])));
    if (i < buffers.size() && !buffers[i].is_none())
      fetches[i].buffer =
          checked_for("output", session.outputs()[fetches[i].position]->name(), borrower.buffer(buffers[i]));
  }
  const std::vector<Value> results = run_stoppable(
      terminator, [&](const std::atomic<bool>* cancel) { return session.run(feeds, fetches, cancel); });
  nb::list objects;
  for (std::size_t i = 0; i < results.size(); ++i)
    objects.append(fetches[i].buffer.view() ? nb::borrow(buffers[i]) : to_object(results[i]));
  return objects;
}

}  // namespace

void bind_session(nb::module_& module) {
  nb::class_<Terminator>(module, "Terminator")
      .def(nb::init<>())
      .def_prop_rw("is_set", &Terminator::is_set, &Terminator::set);
  nb::class_<NamedSession>(module, "Session")
      .def("inputs", [](const NamedSession& session) { return describe_all(session.inputs()); })
      .def("outputs", [](const NamedSession& session) { return describe_all(session.outputs()); })
      .def("overridable_initializers",
           [](const NamedSession& session) { return describe_all(session.overridable_initializers()); })
      .def("metadata", describe_model)
      .def("run", run, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("open_session", open_session);
  module.def("with_data_inside", with_data_inside);
  module.def("check_run_entry", [](const nb::str& key, const nb::str& value) {
    check(drop_in::check_run_entry(text_of(key), text_of(value)));
  });
}

}  // namespace tyke::python
