#pragma once

// Operators on xtensor containers, and views between those and tyke's tensors.

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/containers/xarray.hpp>

#include "tyke/core/growing_scratch.hpp"
#include "tyke/core/out_of_memory.hpp"
#include "tyke/registry/bind/checked_call.hpp"

namespace tyke {

/// Stands for an optional input that is left out.
struct Omitted {
  using value_type = void;
};
inline constexpr Omitted omitted;

namespace detail {

template <class Expression>
concept RowMajorContainer = requires(const Expression& array) {
  array.data();
  requires Expression::static_layout == xt::layout_type::row_major;
  requires std::is_base_of_v<xt::xcontainer<Expression>, Expression>;
};

template <RowMajorContainer Array>
TensorView view_of_container(const Array& array) {
  using T = std::remove_cv_t<typename Array::value_type>;
  static_assert(element_type_of<T> != ElementType::undefined, "not an ONNX element type");
  static_assert(!packed_types.contains(element_type_of<T>),
                "xtensor does not pack elements of less than a byte");
  TensorView view{element_type_of<T>, {}, const_cast<T*>(array.data())};
  for (const auto extent : array.shape()) view.shape.push_back(static_cast<std::int64_t>(extent));
  return view;
}
inline TensorView view_of_container(Omitted /*input*/) { return {}; }

/// The argument itself if its elements lie as tyke needs them; else a copy in which they do.
template <class Expression>
decltype(auto) in_row_major(const Expression& expression) {
  if constexpr (RowMajorContainer<Expression> || std::is_same_v<Expression, Omitted>) {
    return (expression);
  } else {
    return xt::xarray<std::remove_cv_t<typename Expression::value_type>, xt::layout_type::row_major>(
        expression);
  }
}

inline namespace TYKE_ISA {

template <class... Outputs>
class XtensorHost final : public CopyingHost {
 public:
  explicit XtensorHost(Copy copy) : CopyingHost(copy) {}

  std::tuple<xt::xarray<Outputs, xt::layout_type::row_major>...> arrays;

  Status allocate(Call& call, std::size_t index) override {
    TensorView& output = call.outputs[index];
    std::size_t position = 0;
    const auto resize = [&](auto& array) {
      if (position++ != index) return;
      array.resize(std::vector<std::size_t>(output.shape.begin(), output.shape.end()), true);
      output.data = array.size() != 0 ? static_cast<void*>(array.data()) : this;  // never null
    };
    std::apply([&](auto&... each) { (resize(each), ...); }, arrays);
    return {};
  }
};

/// The type of output 0: the only one that the spec allows, or that of an input with the same type variable.
template <class Op, class... Inputs>
constexpr ElementType first_output_type() {
  const FormalArgument output = formals_of<Op, true>.front();
  if (output.allowed.size() == 1) return *output.allowed.begin();
  constexpr std::array<ElementType, sizeof...(Inputs)> given{element_type_of<typename Inputs::value_type>...};
  for (std::size_t i = 0; i < std::min(given.size(), formals_of<Op, false>.size()); ++i) {
    if (formals_of<Op, false>[i].variable == output.variable) return given[i];
  }
  return ElementType::undefined;
}

}  // namespace TYKE_ISA
}  // namespace detail

/// A tensor over a row-major container's elements, without a copy. The container must outlive it.
template <detail::RowMajorContainer Array>
Tensor borrow(const Array& array) {
  return Tensor(detail::view_of_container(array));
}
template <detail::RowMajorContainer Array>
Tensor borrow(const Array&& temporary) = delete;

/// An xtensor view of a tensor's elements, without a copy. The tensor must outlive it.
template <class T>
auto as_xtensor(const Tensor& tensor) {
  const std::vector<std::size_t> shape(tensor.shape().begin(), tensor.shape().end());
  const auto adapt = [&] {
    return xt::adapt(tensor.elements<T>().data(), tensor.size(), xt::no_ownership(), shape);
  };
  using View = Result<decltype(adapt())>;
  if (tensor.type() == element_type_of<T>) return View(adapt());
  return View(fail(Code::bad_argument, "the tensor holds {}, not {}", tensor.type(), element_type_of<T>));
}

inline namespace TYKE_ISA {

/// Runs the newest version of an operator on xtensor expressions, and gives outputs of these element types:
/// `evaluate_all<float, int64>(ops::TopK{}, x, k)`.
template <class... Outputs, class Op, class... Inputs>
auto evaluate_all(const Op& op, const Inputs&... inputs) {
  using Host = detail::XtensorHost<Outputs...>;
  static constexpr ElementSet types =
      ElementSet{element_type_of<typename Inputs::value_type>..., element_type_of<Outputs>...} &
      ElementSet::all();
  static_assert((types & detail::packed_types).empty(), "xtensor does not pack elements of less than a byte");
  using Checked = detail::CheckedCall<Op, types>;
  const auto run = [&op](const auto&... containers) -> Result<decltype(Host::arrays)> {
    const std::array<TensorView, sizeof...(Inputs)> views{detail::view_of_container(containers)...};
    std::array outputs{TensorView{element_type_of<Outputs>}...};
    Host host(detail::copy_for<types>());
    detail::GrowingScratch scratch;
    detail::Call call{views, outputs, Checked::version, &host, &scratch};
    Checked checked(op);
    TYKE_TRY(detail::as_callers_mistake(checked.check(call)));
    TYKE_TRY(detail::as_callers_mistake(detail::run_once(Checked::kernel, checked.instance(), call)));
    return std::move(host.arrays);
  };
  return detail::catching_out_of_memory([&] { return run(detail::in_row_major(inputs)...); });
}

/// The same for the first output: `evaluate(ops::Add{}, a, b)`. Name its type if the inputs do not decide it.
template <class Output = void, class Op, class... Inputs>
auto evaluate(const Op& op, const Inputs&... inputs) {
  if constexpr (std::is_void_v<Output>) {
    constexpr ElementType type = detail::first_output_type<Op, Inputs...>();
    static_assert(type != ElementType::undefined,
                  "name the output's element type, as in evaluate<float>(...)");
    return evaluate<CppType<type>>(op, inputs...);
  } else {
    using One = Result<xt::xarray<Output, xt::layout_type::row_major>>;
    auto all = evaluate_all<Output>(op, inputs...);
    return all.ok() ? One(std::get<0>(*std::move(all))) : One(all.status());
  }
}

}  // namespace TYKE_ISA
}  // namespace tyke
