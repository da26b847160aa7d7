// If and Loop.

#include <algorithm>

#include "loops.hpp"
#include "tracer.hpp"
#include "tyke/core/scalars.hpp"

namespace tyke::cli::compiler {
namespace {

using Traced = Tracer::Traced;

Result<Tensor> known_scalar_tensor(const NodeArg& declared, std::int64_t number) {
  const Shape shape = declared.shape() != nullptr && declared.shape()->size() == 1 ? Shape{1} : Shape{};
  return declared.value_type().element == ElementType::boolean ? Tensor::from<bool>(shape, {number != 0})
                                                               : Tensor::from<std::int64_t>(shape, {number});
}

Result<bool> truth_of(const Tensor& condition) {
  TYKE_TRY(detail::expect_one_element(condition.view()));
  return condition.elements<bool>().front();
}

/// A new buffer with a copy of the value.
Traced copy_of(Tracer& tracer, const Traced& value) {
  const Operand copy = tracer.temporary(value.sample.type(), value.sample.shape());
  emit_copy(tracer, copy, tracer.operand(value));
  return {value.sample, copy};
}

/// Copies into the buffer of `target`, which must fit.
Status assign(Tracer& tracer, const Traced& target, const Traced& value, const char* reason) {
  if (value.sample.shape() != target.sample.shape())
    return not_compilable(formatted("{}, {} and {}", reason, target.sample.shape(), value.sample.shape()));
  emit_copy(tracer, *target.place, tracer.operand(value));
  return {};
}

/// A branch whose nodes refuse these shapes becomes a failure of the run, as it would be in a session.
Status translate_if(Tracer& tracer, const Node& node) {
  const Graph* const branches[] = {node.attribute("then_branch")->graphs.front().get(),
                                   node.attribute("else_branch")->graphs.front().get()};
  TYKE_ASSIGN(const bool truth, truth_of(tracer.sample(node.input(0))));
  if (tracer.known(node.input(0)) != nullptr) {
    const Graph& taken = *branches[truth ? 0 : 1];
    TYKE_TRY(tracer.trace(taken));
    for (std::size_t i = 0; i < node.outputs().size(); ++i)
      tracer.set(node.outputs()[i], tracer.traced(taken.outputs()[i]));
    return {};
  }
  std::vector<Traced> results;
  Status refusal;
  for (const Graph* branch : branches) {
    tracer.open(branch == branches[0] ? formatted("if (*{})", tracer.use(tracer.operand(node.input(0))))
                                      : "else");
    const Tracer before = tracer;
    const Status status = tracer.trace(*branch);
    if (status.code() == Code::invalid_model && refusal.ok()) {
      refusal = status;
      tracer = before;
      tracer.emit(spell_failure("a branch of If does not fit the shapes that the model was compiled for"));
      tracer.plan.notes.push_back(formatted("a run that takes the {} branch of {} fails: {}",
                                            branch == branches[0] ? "then" : "else", describe(node),
                                            status.message()));
    } else {
      TYKE_TRY(status);
      tracer.start_layer(node.name, node.op_type);
      for (std::size_t i = 0; i < node.outputs().size(); ++i) {
        const Traced value = tracer.traced(branch->outputs()[i]);
        if (i == results.size())
          results.push_back({value.sample, tracer.temporary(value.sample.type(), value.sample.shape())});
        TYKE_TRY(assign(tracer, results[i], value, "its branches give different shapes"));
      }
    }
    tracer.close();
  }
  for (std::size_t i = 0; i < results.size(); ++i) tracer.set(node.outputs()[i], results[i]);
  return {};
}

class LoopTranslator {
 public:
  LoopTranslator(Tracer& tracer, const Node& node)
      : tracer_(tracer), node_(node), body_(*node.subgraphs().front()) {
    for (const NodeArg* input : node.inputs().subspan(std::min<std::size_t>(2, node.inputs().size())))
      carried_.push_back(tracer.traced(input));
    scans_.resize(node.outputs().size() - carried_.size());
  }

  /// As a loop of C++. It fails if a shape or a slice depends on the trip.
  Status roll(std::size_t trips) {
    for (Traced& value : carried_) value = copy_of(tracer_, value);
    TYKE_ASSIGN(const Tensor zero, known_scalar_tensor(*body_.inputs()[0], 0));
    const Operand number = tracer_.temporary(zero.type(), zero.shape());
    const bool asks_first = node_.input(1) != nullptr && tracer_.known(node_.input(1)) == nullptr;
    if (asks_first) tracer_.open(formatted("if (*{})", tracer_.use(tracer_.operand(node_.input(1)))));
    const std::string trip = tracer_.open_loop(trips);
    tracer_.emit(formatted("*{} = static_cast<std::int64_t>({});", tracer_.use(number), trip));
    TYKE_TRY(trace_body({zero, number}));
    const Traced goes_on = tracer_.traced(body_.outputs()[0]);
    TYKE_ASSIGN(const bool truth, truth_of(goes_on.sample));
    const bool may_stop = node_.input(1) != nullptr && (goes_on.place || !truth);
    if ((may_stop || asks_first) && !scans_.empty())
      return not_compilable("the length of its scan outputs depends on the data");
    std::vector<Traced> stacked;
    for (const std::vector<Traced>& items : scans_) {
      TYKE_ASSIGN(stacked.emplace_back(), stack_for(items.front(), trips));
      const Shape& item = items.front().sample.shape();
      emit_copy(tracer_, stacked.back().place->part(0, item).picked(trip, item.count()),
                tracer_.operand(items.front()));
    }
    const Traced condition = may_stop ? copy_of(tracer_, goes_on) : goes_on;
    TYKE_TRY(carry_over());
    if (may_stop) tracer_.emit(formatted("if (!*{}) break;", tracer_.use(*condition.place)));
    tracer_.close();
    if (asks_first) tracer_.close();
    finish(stacked);
    return {};
  }

  /// With the steps of each trip one after another.
  Status unroll(std::int64_t trips) {
    constexpr std::int64_t most_trips = 10'000;
    const NodeArg* condition = node_.input(1);
    for (std::int64_t trip = 0; trip < trips; ++trip) {
      if (condition != nullptr && tracer_.known(condition) == nullptr)
        return not_compilable("its number of trips depends on the data");
      TYKE_ASSIGN(const bool goes_on,
                  condition != nullptr ? truth_of(tracer_.sample(condition)) : Result(true));
      if (!goes_on) break;
      if (trip == most_trips)
        return not_compilable(formatted("its trips differ, and there are more than {}", most_trips));
      TYKE_ASSIGN(const Tensor number, known_scalar_tensor(*body_.inputs()[0], trip));
      TYKE_TRY(trace_body({number}));
      for (std::size_t i = 0; i < carried_.size(); ++i) carried_[i] = tracer_.traced(body_.outputs()[1 + i]);
      if (condition != nullptr) condition = body_.outputs()[0];
    }
    std::vector<Traced> stacked;
    for (const std::vector<Traced>& items : scans_) {
      if (items.empty()) return not_compilable("it has scan outputs, and makes no trip");
      TYKE_ASSIGN(stacked.emplace_back(), stack_for(items.front(), items.size()));
      const Tensor& item = items.front().sample;
      for (std::size_t i = 0; i < items.size(); ++i)
        TYKE_TRY(assign(tracer_, {item, stacked.back().place->part(i * item.size(), item.shape())}, items[i],
                        "a scan output has different shapes"));
    }
    finish(stacked);
    return {};
  }

 private:
  Status trace_body(const Traced& number) {
    TYKE_ASSIGN(const Tensor goes_on, known_scalar_tensor(*body_.inputs()[1], 1));
    tracer_.set(body_.inputs()[0], number);
    tracer_.set(body_.inputs()[1], {goes_on});
    for (std::size_t i = 0; i < carried_.size(); ++i) tracer_.set(body_.inputs()[2 + i], carried_[i]);
    TYKE_TRY(tracer_.trace(body_));
    tracer_.start_layer(node_.name, node_.op_type);
    for (std::size_t i = 0; i < scans_.size(); ++i)
      scans_[i].push_back(tracer_.traced(body_.outputs()[1 + carried_.size() + i]));
    return {};
  }

  /// A next value that lies in a carried buffer is set aside first, since the values may change places.
  Status carry_over() {
    std::vector<Traced> next;
    for (std::size_t i = 0; i < carried_.size(); ++i) {
      const Traced value = tracer_.traced(body_.outputs()[1 + i]);
      const auto holds_it = [&](const Traced& each) {
        return value.place && each.place->buffer == value.place->buffer;
      };
      next.push_back(std::ranges::any_of(carried_, holds_it) ? copy_of(tracer_, value) : value);
    }
    for (std::size_t i = 0; i < next.size(); ++i)
      TYKE_TRY(assign(tracer_, carried_[i], next[i], "a carried value changes its shape"));
    return {};
  }

  Result<Traced> stack_for(const Traced& item, std::size_t count) {
    Shape shape{static_cast<std::int64_t>(count)};
    for (const std::int64_t extent : item.sample.shape()) shape.push_back(extent);
    if (detail::packed_types.contains(item.sample.type()))
      return not_compilable("a scan output has elements of less than a byte");
    TYKE_ASSIGN(const Tensor zeros, tracer_.evaluator().zeros(item.sample.type(), shape));
    return Traced{zeros, tracer_.temporary(zeros.type(), shape)};
  }

  void finish(const std::vector<Traced>& stacked) {
    for (std::size_t i = 0; i < node_.outputs().size(); ++i)
      tracer_.set(node_.outputs()[i], i < carried_.size() ? carried_[i] : stacked[i - carried_.size()]);
  }

  Tracer& tracer_;
  const Node& node_;
  const Graph& body_;
  std::vector<Traced> carried_;
  std::vector<std::vector<Traced>> scans_;
};

Status translate_loop(Tracer& tracer, const Node& node) {
  const Tensor* const count = tracer.known(node.input(0));
  if (node.input(0) != nullptr && count == nullptr)
    return not_compilable("its number of trips depends on the data");
  TYKE_ASSIGN(const std::int64_t trips,
              count != nullptr ? detail::integer_scalar(count->view()) : Result<std::int64_t>(INT64_MAX));
  const bool never_starts = tracer.known_scalar(node.input(1)) == 0;
  if (trips > 1 && trips <= INT32_MAX && !never_starts) {
    const Tracer before = tracer;
    const Status status = LoopTranslator(tracer, node).roll(static_cast<std::size_t>(trips));
    if (status.ok() || !tracer.refused_lowering.empty()) return status;
    tracer = before;
  }
  return LoopTranslator(tracer, node).unroll(trips);
}

}  // namespace

Status translate_control_flow(Tracer& tracer, const Node& node) {
  if (is_op(node, OpName::If)) return translate_if(tracer, node);
  return is_op(node, OpName::Loop) ? translate_loop(tracer, node)
                                   : not_compilable("of control flow, only If and Loop can be");
}

}  // namespace tyke::cli::compiler
