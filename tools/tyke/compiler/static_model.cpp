#include "static_model.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <optional>

#include "arena.hpp"
#include "tyke/registry/builtin.hpp"

namespace tyke::cli {
namespace {

using Home = StaticModel::Home;

Status not_compilable(std::string_view what, std::string_view reason) {
  return detail::fail_long(Code::unsupported, "{} cannot be compiled: {}", what, reason);
}

std::string_view type_obstacle(const NodeArg& value) {
  if (!value.exists()) return {};
  if (value.value_type().container != Container::tensor) return "sequences, maps and optionals need a heap";
  return value.value_type().element == ElementType::string ? "strings need a heap" : "";
}

/// Why the step cannot be a call of the minimal tier, whatever its shapes.
std::string_view step_obstacle(const detail::Step& step) {
  if (!step.subgraphs.empty()) return "control flow needs a session";
  for (const auto side : {step.node->inputs(), step.node->outputs()}) {
    for (const NodeArg* value : side) {
      if (!type_obstacle(*value).empty()) return type_obstacle(*value);
    }
  }
  if (!detail::find_kernel(builtin_kernels(), *step.node)->def.deterministic())
    return "it draws random numbers";
  return step.kernel.kernel->destroy != nullptr ? "its kernel needs a heap" : "";
}

/// Watches one run. A value that follows from weights and shapes alone becomes a weight.
class StaticTracer {
 public:
  StaticTracer(StaticModel& model, const detail::RunState& state)
      : model_(model), state_(state), values_(state.values.size()) {}

  void add_input(const NodeArg& input, detail::Slot slot, const Tensor& tensor) {
    const std::size_t buffer = add_buffer(Home::input, model_.inputs.size(), tensor.byte_size());
    model_.inputs.push_back(
        {&input, values_[slot].operand.emplace(tensor.type(), tensor.shape(), buffer, 0)});
  }

  Status observe(const detail::Step& step, const detail::Call& call, const Status& outcome) {
    if (shapes_depend_on_data(step, call)) {
      return fail(Code::unsupported, "it cannot be compiled: the shape of its result depends on the data");
    }
    if (!outcome.ok()) return outcome;
    if (is_known(step, call)) {
      for (const detail::Slot slot : step.outputs) values_[slot].known = state_.values[slot].tensor();
      return {};
    }

    StaticModel::Call made{step.node};
    for (std::size_t i = 0; i < step.inputs.size(); ++i)
      made.inputs.push_back(operand_of(*step.node->inputs()[i], step.inputs[i]));
    if (add_views(step, call, made)) return {};
    for (std::size_t i = 0; i < step.outputs.size(); ++i) {
      const TensorView& output = call.outputs[i];
      made.outputs.emplace_back();
      if (!output) continue;
      const std::size_t buffer = add_buffer(Home::arena, 0, detail::byte_size(output.type, output.size()));
      values_[step.outputs[i]].operand = made.outputs.back() = {output.type, output.shape, buffer, 0};
    }
    for (const StaticModel::Operand& input : made.inputs) {
      if (input.type != ElementType::undefined) model_.buffers[input.buffer].last_call = model_.calls.size();
    }
    model_.calls.push_back(std::move(made));
    model_.scratch_bytes = std::max(model_.scratch_bytes, call.scratch->peak() + descriptor_bytes(step));
    return {};
  }

  void add_output(const NodeArg& output, detail::Slot slot) {
    const StaticModel::Operand operand = operand_of(output, slot);
    StaticModel::Buffer& buffer = model_.buffers[operand.buffer];
    buffer.last_call = model_.calls.size();
    if (buffer.home == Home::arena &&
        buffer.bytes == detail::byte_size(operand.type, operand.shape.count())) {
      buffer.home = Home::output;
      buffer.place = model_.outputs.size();
    }
    model_.outputs.push_back({&output, operand});
  }

 private:
  struct Traced {
    std::optional<Tensor> known;  ///< Computed from weights and shapes.
    std::optional<StaticModel::Operand> operand;
  };

  /// What a compiled call takes from scratch to describe its arguments, with room for them to grow in later
  /// releases.
  static std::size_t descriptor_bytes(const detail::Step& step) {
    return 512 * (1 + step.inputs.size() + step.outputs.size() + step.node->attributes.size());
  }

  bool varies(detail::Slot slot) const {
    return values_[slot].operand && model_.buffers[values_[slot].operand->buffer].home != Home::weight;
  }

  bool shapes_depend_on_data(const detail::Step& step, const detail::Call& call) const {
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      const bool read_to_plan = ((call.inputs_read_to_plan >> std::min<std::size_t>(i, 63)) & 1U) != 0;
      if ((read_to_plan || call.shaped_while_running) && varies(step.inputs[i])) return true;
    }
    return false;
  }

  /// A large result is computed in each run, since storing it could take far more room than its inputs.
  bool is_known(const detail::Step& step, const detail::Call& call) const {
    constexpr std::size_t most_bytes = 65536;
    if (step.node->is("Shape") || step.node->is("Size")) return true;
    const auto small = [](const TensorView& output) {
      return detail::byte_size(output.type, output.size()) <= most_bytes;
    };
    return std::ranges::none_of(step.inputs, [&](detail::Slot slot) { return varies(slot); }) &&
           (std::ranges::all_of(call.outputs, small) || call.shaped_while_running);
  }

  std::size_t add_buffer(Home home, std::size_t place, std::size_t bytes) {
    model_.buffers.push_back({home, place, bytes, model_.calls.size(), model_.calls.size()});
    return model_.buffers.size() - 1;
  }

  StaticModel::Operand operand_of(const NodeArg& value, detail::Slot slot) {
    Traced& traced = values_[slot];
    if (slot == detail::omitted_slot) return {};
    if (traced.operand) return *traced.operand;
    const Tensor& tensor = traced.known ? *traced.known : state_.program.initial[slot].tensor();
    const std::size_t buffer = add_buffer(Home::weight, model_.weights.size(), tensor.byte_size());
    model_.weights.push_back({&value, tensor});
    return traced.operand.emplace(tensor.type(), tensor.shape(), buffer, 0);
  }

  /// If every output is a part of an input, as Reshape's is, the step needs no call.
  bool add_views(const detail::Step& step, const detail::Call& call, const StaticModel::Call& made) {
    const auto address = [](const TensorView& view) { return reinterpret_cast<std::uintptr_t>(view.data); };
    std::vector<StaticModel::Operand> views(call.outputs.size());
    for (std::size_t i = 0; i < views.size(); ++i) {
      const TensorView& output = call.outputs[i];
      for (std::size_t j = 0; output && j < call.inputs.size(); ++j) {
        const std::size_t offset = address(output) - address(call.inputs[j]);
        if (offset >= detail::byte_size(call.inputs[j].type, call.inputs[j].size())) continue;
        views[i] = {output.type, output.shape, made.inputs[j].buffer, made.inputs[j].offset + offset};
      }
      if (output && views[i].type == ElementType::undefined) return false;
    }
    for (std::size_t i = 0; i < views.size(); ++i) {
      if (call.outputs[i]) values_[step.outputs[i]].operand = views[i];
    }
    return true;
  }

  StaticModel& model_;
  const detail::RunState& state_;
  std::vector<Traced> values_;
};

/// Gives each buffer of the arena the lowest gap that those still in use leave.
void place_in_arena(StaticModel& model) {
  const auto room = [](const StaticModel::Buffer& buffer) {
    return detail::round_up(buffer.bytes, detail::buffer_alignment);
  };
  Arena arena;
  std::multimap<std::size_t, const StaticModel::Buffer*> live;  // by last call
  for (StaticModel::Buffer& buffer : model.buffers) {
    if (buffer.home != Home::arena || buffer.bytes == 0) continue;
    for (auto other = live.begin(); other != live.end() && other->first < buffer.first_call;
         other = live.erase(other))
      arena.give_back(other->second->place, room(*other->second));
    buffer.place = arena.take(room(buffer));
    live.emplace(buffer.last_call, &buffer);
  }
  model.tensor_bytes = arena.peak();
}

Result<Tensor> zeros_for(const NodeArg& input, detail::RunState& state) {
  const std::string what = detail::formatted("input '{}'", input.name());
  if (!type_obstacle(input).empty()) return not_compilable(what, type_obstacle(input));
  if (input.shape() == nullptr || !std::ranges::all_of(*input.shape(), &Dimension::is_number)) {
    return detail::fail_long(Code::bad_argument,
                             "{} is {}, so its shape is not fixed: pin it with --shape {}=D,D,...", what,
                             to_string(input.type()), input.name());
  }
  Shape shape;
  for (const Dimension& dimension : *input.shape()) shape.push_back(dimension.extent());
  TYKE_TRY(detail::checked_count(shape).status());
  TYKE_ASSIGN(Tensor zeros, state.make_tensor(input.value_type().element, shape));
  std::memset(zeros.data(), 0, zeros.byte_size());
  return zeros;
}

}  // namespace

Result<StaticModel> make_static(Model model, SessionOptions options) {
  options.threads = 1;
  StaticModel result;
  result.engine = std::make_unique<detail::Engine>(std::move(model), options);
  detail::Engine& engine = *result.engine;
  // The header states its scratch for one instruction set, and in a build that dispatches only this one has
  // every kernel.
  TYKE_ASSIGN(const KernelRegistry* const kernels, builtin_kernels_for(isa_name));
  TYKE_TRY(engine.load(*kernels, pass_context(*kernels, options), false));
  const detail::Routine& main = engine.program().routines.front();
  for (const detail::Step& step : main.steps) {
    if (!step_obstacle(step).empty()) return not_compilable(describe(*step.node), step_obstacle(step));
  }
  const std::span<NodeArg* const> declared = engine.model().graph.outputs();
  for (const NodeArg* output : declared) {
    if (!type_obstacle(*output).empty())
      return not_compilable(detail::formatted("output '{}'", output->name()), type_obstacle(*output));
  }

  const std::unique_ptr<detail::RunState> state = engine.make_state();
  StaticTracer tracer(result, *state);
  std::vector<Tensor> owners;
  std::vector<Value>
      inputs;  // borrowed, as a compiled model's are, so that a small slice of one stays a view
  for (const NodeArg* input : engine.inputs()) {
    TYKE_ASSIGN(const Tensor zeros, zeros_for(*input, *state));
    tracer.add_input(*input, main.inputs[engine.input_positions()[inputs.size()]], zeros);
    inputs.emplace_back(Tensor(owners.emplace_back(zeros).view()));
  }
  state->observer = std::bind_front(&StaticTracer::observe, &tracer);
  std::vector<Value> outputs(declared.size());
  TYKE_TRY(engine.run_with(*state, {inputs, engine.input_positions()}, outputs, {}));
  for (std::size_t i = 0; i < declared.size(); ++i) tracer.add_output(*declared[i], main.outputs[i]);
  place_in_arena(result);
  return result;
}

}  // namespace tyke::cli
