// One operator on arrays, through a session of one node.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "arrays.hpp"
#include "bindings.hpp"
#include "drop_in/named_session.hpp"
#include "stopping.hpp"
#include "tyke/runtime/thread_pool.hpp"
#include "tyke/spec/spec.hpp"

namespace tyke::python {
namespace {

namespace spec = detail::spec;

/// The domain and name of each operator that users may call, the standard's first.
nb::list operator_names() {
  nb::list names;
  for (const spec::OperatorRow& row : spec::operators) {
    const std::string_view domain = spec::text_of(spec::domains[row.domain].name);
    if (domain != "tyke") names.append(nb::make_tuple(to_str(domain), to_str(spec::text_of(row.name))));
  }
  return names;
}

template <class Number>
Result<std::vector<Number>> numbers_of(nb::handle object, std::size_t rank) {
  Borrower borrower;
  const nb::object plain = nb::hasattr(object, "tolist") ? object.attr("tolist")() : nb::borrow(object);
  TYKE_ASSIGN(const Tensor tensor, borrower.tensor(plain, element_type_of<Number>));
  if (tensor.type() != element_type_of<Number> || tensor.shape().rank() != rank)
    return fail(Code::bad_argument, "expected {} of type {}", rank == 0 ? "one value" : "a list",
                element_type_of<Number>);
  const std::span<const Number> numbers = tensor.elements<Number>();
  return std::vector<Number>(numbers.begin(), numbers.end());
}

template <class Number>
Result<Attribute> attribute_of(std::string_view name, nb::handle object, bool is_list) {
  TYKE_ASSIGN(std::vector<Number> numbers, numbers_of<Number>(object, is_list ? 1 : 0));
  return is_list ? Attribute(name, std::move(numbers)) : Attribute(name, numbers.front());
}

Result<Attribute> attribute_of(const spec::Schema& schema, const std::string& name, nb::handle object) {
  using enum AttributeKind;
  const auto rows = schema.attributes();
  const auto row =
      std::ranges::find(rows, name, [](const spec::AttributeRow& each) { return spec::text_of(each.name); });
  if (row == rows.end()) {
    std::string known;
    for (const spec::AttributeRow& each : rows)
      known.append(known.empty() ? "" : ", ").append(spec::text_of(each.name));
    return detail::fail_long(Code::bad_argument, "{} has no such attribute; it has {}", schema.name(),
                             known.empty() ? "none" : known);
  }
  if (row->kind == floating || row->kind == floats)
    return attribute_of<float>(name, object, row->kind == floats);
  if (row->kind == integer || row->kind == integers)
    return attribute_of<std::int64_t>(name, object, row->kind == integers);
  if (row->kind == AttributeKind::string || row->kind == strings)
    return attribute_of<std::string>(name, object, row->kind == strings);
  if (row->kind != tensor)
    return fail(Code::unsupported, "graphs, types and sparse tensors need a model and a session");
  Borrower borrower;
  TYKE_ASSIGN(const Tensor borrowed, borrower.tensor(object));
  TYKE_ASSIGN(Tensor copy, borrowed.clone());
  return Attribute(name, std::move(copy));
}

bool is_plain(nb::handle object) {
  return PyLong_CheckExact(object.ptr()) || PyFloat_CheckExact(object.ptr()) ||
         nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object) || object.is_none();
}

/// The type for Python's own numbers at this position: that of an array which must have the same one.
ElementType implied_type(const spec::Schema& schema, const nb::tuple& operands,
                         const spec::ArgumentRow& formal) {
  for (std::size_t i = 0; i < operands.size() && schema.input(i) != nullptr; ++i) {
    if (schema.input(i)->variable != formal.variable || is_plain(operands[i])) continue;
    if (const Result<Tensor> array = Borrower().tensor(operands[i]); array.ok()) return array->type();
  }
  const ElementSet allowed = schema.variable(formal.variable).in_spec();
  return allowed.size() == 1 ? *allowed.begin() : ElementType::undefined;
}

/// A list is a sequence where the operator takes no tensor, or where its items are arrays and it takes
/// either.
Result<Value> operand_of(const spec::Schema& schema, const nb::tuple& operands, std::size_t position,
                         Borrower& borrower) {
  const nb::handle object = operands[position];
  const spec::ArgumentRow* const formal = schema.input(position);
  if (formal == nullptr)
    return fail(Code::bad_argument, "{} takes only {} inputs", schema.name(), schema.inputs().size());
  const spec::Variable variable = schema.variable(formal->variable);
  const ElementSet tensors = variable.in_spec();
  if (nb::isinstance<nb::dict>(object)) {
    const nb::list keys = nb::borrow<nb::dict>(object).keys();
    const bool has_names = !keys.empty() && nb::isinstance<nb::str>(keys[0]);
    return borrower.value(object,
                          {ElementType::undefined, has_names ? Container::string_map : Container::int64_map});
  }
  const bool holds_arrays = nb::isinstance<nb::list>(object) && nb::len(object) != 0 &&
                            nb::hasattr(nb::borrow<nb::list>(object)[0], "shape");
  if (!variable.in_spec(Container::sequence).empty() && (tensors.empty() || holds_arrays))
    return borrower.value(object, {ElementType::undefined, Container::sequence});
  return borrower.value(
      object, {is_plain(object) ? implied_type(schema, operands, *formal) : ElementType::undefined});
}

ValueType type_of(const Value& value) {
  if (value.kind() == Value::Kind::sequence) return {value.element_type(), Container::sequence};
  if (value.kind() != Value::Kind::map) return {value.element_type()};
  return {value.element_type(),
          value.keys().type() == ElementType::string ? Container::string_map : Container::int64_map};
}

/// Those that the operator must have, or all if each is optional.
std::size_t usual_outputs(const spec::Schema& schema) {
  return schema.min_outputs() != 0 ? schema.min_outputs() : schema.outputs().size();
}

/// A `version` or a number of `outputs` that is 0 means the usual one.
nb::list call_operator(const nb::str& domain, const nb::str& op, int version, const nb::tuple& operands,
                       const nb::dict& attributes, std::size_t outputs) {
  const int opset = version != 0 ? version : spec::newest_opset(domain.c_str());
  const std::optional<spec::Schema> schema = spec::find_schema(domain.c_str(), op.c_str(), opset);
  if (!schema)
    raise_error(
        fail(Code::bad_argument, "domain '{}' has no {} in opset {}", domain.c_str(), op.c_str(), opset));
  Model model;
  model.import_opset(domain.c_str(), opset);
  Borrower borrower;
  std::vector<NamedValue> feeds;
  std::vector<NodeArg*> inputs;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const std::string name = detail::formatted("{}", i);
    const Value value = checked_for("input", name, operand_of(*schema, operands, i, borrower));
    inputs.push_back(value.has_value() ? &model.graph.add_input(name, TypeInfo(type_of(value))) : nullptr);
    if (value.has_value()) feeds.push_back({name, value});
  }
  std::vector<drop_in::Fetch> fetches;
  std::vector<NodeArg*> results;
  for (std::size_t i = 0; i < (outputs != 0 ? outputs : usual_outputs(*schema)); ++i) {
    fetches.push_back({i});
    results.push_back(&model.graph.add_output(detail::formatted("output {}", i)));
  }
  Node& node = model.graph.add_node(op.c_str(), inputs, results, domain.c_str());
  for (const auto [key, object] : attributes) {
    const std::string name = checked(to_text(key));
    node.attributes.push_back(checked_for("attribute", name, attribute_of(*schema, name, object)));
  }

  static const auto* const threads =
      new std::shared_ptr<Executor>(std::make_shared<ThreadPool>());  // never joined
  const std::vector<Value> values =
      run_stoppable(nullptr, [&](const std::atomic<bool>* cancel) -> Result<std::vector<Value>> {
        TYKE_ASSIGN(const auto session,
                    drop_in::NamedSession::create(model, {.shared_threads = *threads, .optimize = false}));
        return session.run(feeds, fetches, cancel);
      });
  nb::list objects;
  for (const Value& value : values) objects.append(to_object(value));
  return objects;
}

}  // namespace

void bind_operators(nb::module_& module) {
  module.def("operator_names", operator_names);
  module.def("call_operator", call_operator);
}

}  // namespace tyke::python
