#include "named_session.hpp"

#include <algorithm>
#include <utility>

#include "tyke/io/load_model.hpp"
#include "tyke/io/save_model.hpp"
#include "tyke/registry/builtin.hpp"

namespace tyke::drop_in {
namespace {

Metadata metadata_of(const Model& model) {
  Metadata metadata{model.producer_name,
                    model.graph.name,
                    model.domain,
                    model.annotations.doc_string,
                    model.graph.annotations.doc_string,
                    model.model_version,
                    {}};
  for (const auto& [key, value] : model.annotations.metadata) metadata.entries[key] = value;
  return metadata;
}

Status fix_extents(NodeArg& value, const Settings& settings) {
  if (value.shape() == nullptr) return {};
  SymbolicShape shape = *value.shape();
  for (Dimension& dimension : shape) {
    for (const auto& [extents, key] : {std::pair(&settings.extents_by_name, dimension.symbol),
                                       std::pair(&settings.extents_by_denotation, dimension.denotation)}) {
      const auto found = extents->find(key);
      if (key.empty() || found == extents->end()) continue;
      if (found->second < 0 || (dimension.is_number() && dimension.extent() != found->second)) {
        return detail::fail_long(Code::bad_argument, "dimension '{}' of '{}' ({}) cannot be {}", key,
                                 value.name(), to_string(value.type()), found->second);
      }
      dimension.number = found->second;
      dimension.symbol.clear();
    }
  }
  value.set_shape(std::move(shape));
  return {};
}

Status replace_initializers(Graph& graph, const Settings& settings) {
  for (const auto& [name, tensor] : settings.initializers) {
    NodeArg* const value = graph.find_arg(name);
    // One set of options may serve several models, each with some of the initializers.
    if (value == nullptr || value->initializer() == nullptr) continue;
    const Tensor& own = value->initializer()->tensor;
    if (own.type() != tensor.type() || own.shape() != tensor.shape()) {
      return detail::fail_long(Code::bad_argument, "initializer '{}' is {}{}, but its replacement is {}{}",
                               name, own.type(), own.shape(), tensor.type(), tensor.shape());
    }
    graph.set_initializer(*value, tensor);
  }
  return {};
}

Status save_optimized(Model model, const KernelRegistry& kernels, const SessionOptions& options,
                      const std::string& path) {
  TYKE_TRY(optimize(model, pass_context(kernels, options)).status());
  return save_model(model, path);
}

Status no_such(const char* kind, std::string_view name, std::span<const NodeArg* const> known) {
  std::string names;
  for (const NodeArg* value : known)
    names += detail::formatted("{}'{}'", names.empty() ? "" : ", ", value->name());
  return detail::fail_long(Code::bad_argument, "the model has no {} '{}'; it has {}", kind, name,
                           names.empty() ? "none" : names);
}

/// Moves a result into the caller's buffer, unless it was computed there.
Result<Value> filled(Tensor buffer, const Value& result, const NodeArg& output) {
  if (result.kind() != Value::Kind::tensor || result.element_type() != buffer.type() ||
      result.tensor().shape() != buffer.shape()) {
    return detail::fail_long(Code::bad_argument, "output '{}' is {}, but its buffer is {}{}", output.name(),
                             detail::describe(result), buffer.type(), buffer.shape());
  }
  if (result.tensor().data() != buffer.data())
    detail::copy_elements(result.tensor().view(), 0, buffer.view());
  return Value(std::move(buffer));
}

}  // namespace

Result<Model> model_from_file(const std::string& path, const Settings& settings) {
  TYKE_ASSIGN(const Translation options, translate(settings));
  return load_model(path, options.load);
}

Result<Model> model_from_bytes(std::string_view bytes, const Settings& settings) {
  TYKE_ASSIGN(const Translation options, translate(settings));
  return parse_model(bytes, options.load);
}

Result<NamedSession> NamedSession::create(Model model, const Settings& settings) {
  TYKE_ASSIGN(const Translation options, translate(settings));
  TYKE_ASSIGN(const KernelRegistry* const kernels,
              options.isa.empty() ? Result(&builtin_kernels()) : builtin_kernels_for(options.isa));
  for (const std::span<NodeArg* const> values : {model.graph.inputs(), model.graph.outputs()}) {
    for (NodeArg* value : values) TYKE_TRY(fix_extents(*value, settings));
  }
  TYKE_TRY(replace_initializers(model.graph, settings));
  if (!settings.optimized_model_path.empty())
    TYKE_TRY(save_optimized(model, *kernels, options.session, settings.optimized_model_path));
  Metadata metadata = metadata_of(model);
  TYKE_ASSIGN(Session session, Session::create(std::move(model), *kernels, options.session));
  return NamedSession(std::move(session), std::move(metadata), settings.shared_threads);
}

NamedSession::NamedSession(Session session, Metadata metadata, std::shared_ptr<Executor> threads)
    : threads_(std::move(threads)), session_(std::move(session)), metadata_(std::move(metadata)) {
  for (const NodeArg* input : session_.graph().inputs()) {
    if (input->initializer() != nullptr && input->constant() == nullptr) overridable_.push_back(input);
  }
  for (const std::span<const NodeArg* const> values : {inputs(), overridable_initializers()}) {
    for (const NodeArg* value : values) inputs_by_name_.emplace(value->name(), value);
  }
  for (std::size_t i = 0; i < outputs().size(); ++i) outputs_by_name_.emplace(outputs()[i]->name(), i);
}

Result<const NodeArg*> NamedSession::find_input(std::string_view name) const {
  const auto found = inputs_by_name_.find(name);
  if (found == inputs_by_name_.end()) return no_such("input", name, inputs());
  return found->second;
}

Result<std::size_t> NamedSession::find_output(std::string_view name) const {
  const auto found = outputs_by_name_.find(name);
  if (found == outputs_by_name_.end()) return no_such("output", name, outputs());
  return found->second;
}

Result<std::vector<Value>> NamedSession::run(std::span<const NamedValue> feeds,
                                             std::span<const Fetch> fetches,
                                             const std::atomic<bool>* cancel) const {
  std::vector<std::size_t> positions;
  std::vector<std::size_t> uses_left(outputs().size());
  std::vector<Tensor> buffers;
  for (const Fetch& fetch : fetches) {
    positions.push_back(fetch.position);
    if (++uses_left[fetch.position] != 1 || !fetch.buffer.view()) continue;
    buffers.resize(outputs().size());
    buffers[fetch.position] = fetch.buffer;
  }
  // ONNX Runtime does not check a scalar's shape, so its clients often give a list of one.
  std::vector<NamedValue> with_scalars;
  for (std::size_t i = 0; i < feeds.size(); ++i) {
    const Tensor& given = feeds[i].value.tensor();
    const NodeArg* const input =
        given.size() == 1 && given.shape().rank() != 0 ? session_.graph().find_arg(feeds[i].name) : nullptr;
    if (input == nullptr || !input->has_tensor_or_scalar_shape() || !input->shape()->empty()) continue;
    if (with_scalars.empty()) with_scalars.assign(feeds.begin(), feeds.end());
    with_scalars[i].value = Tensor({given.type(), {}, given.view().data}, given.owner());
  }
  if (!with_scalars.empty()) feeds = with_scalars;
  TYKE_ASSIGN(
      std::vector<Value> all,
      session_.run_named(feeds, {.cancel = cancel, .output_buffers = buffers, .only_outputs = positions}));
  std::vector<Value> results;
  results.reserve(fetches.size());
  for (const Fetch& fetch : fetches) {
    Value& result = all[fetch.position];
    const bool is_last = --uses_left[fetch.position] == 0;
    TYKE_ASSIGN(results.emplace_back(), fetch.buffer.view()
                                            ? filled(fetch.buffer, result, *outputs()[fetch.position])
                                            : unshared(is_last ? std::exchange(result, {}) : result));
  }
  return results;
}

Result<Value> unshared(Value value) {
  if (value.kind() == Value::Kind::sequence) {
    const ElementType element = value.element_type();
    std::vector<Value> items = std::move(value).take_items();
    for (Value& item : items) {
      TYKE_ASSIGN(item, unshared(std::exchange(item, {})));
    }
    return Value::sequence(element, std::move(items));
  }
  if (value.kind() == Value::Kind::map) {
    TYKE_ASSIGN(Tensor keys, value.keys().clone());
    TYKE_ASSIGN(Tensor values, value.values().clone());
    return Value::map(std::move(keys), std::move(values));
  }
  if (!value.has_value() || value.tensor().owner().use_count() == 1) return value;
  TYKE_ASSIGN(Tensor copy, value.tensor().clone());
  return Value(std::move(copy));
}

}  // namespace tyke::drop_in
