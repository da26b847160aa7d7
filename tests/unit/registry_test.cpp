#include <doctest/doctest.h>

#include <string>

#include "tyke/ops/indexing/gather.hpp"
#include "tyke/registry/registry.hpp"
#include "tyke/registry/support.hpp"

namespace {

using namespace tyke;

struct Copy {
  static constexpr OpId id{"Copy", "test"};
  static Status plan(Planner& planner) { return planner.alias(0, 0, planner.shape(0)); }
};

constexpr KernelDefBuilder elu(std::string_view domain = "") {
  return KernelDefBuilder("Elu").domain(domain).type_constraint("T", {ElementType::float32});
}

constexpr KernelDef since_6 = elu().since(6).build();
constexpr KernelDef since_6_again = elu().since(6).build();
constexpr KernelDef since_6_named_domain = elu("ai.onnx").since(6).build();
constexpr KernelDef since_6_other_domain = elu("other").since(6).build();
constexpr KernelDef since_6_other_provider = elu().since(6).provider("gpu").build();
constexpr KernelDef since_6_other_type = elu().since(6).type_constraint("T", {ElementType::float64}).build();
constexpr KernelDef since_1 = elu().since(1).build();
constexpr KernelDef from_1_to_5 = elu().versions(1, 5).build();
constexpr KernelDef from_1_to_6 = elu().versions(1, 6).build();
constexpr KernelDef from_5_to_6 = elu().versions(5, 6).build();
constexpr KernelDef from_6_to_7 = elu().versions(6, 7).build();

constexpr KernelDef cast(ElementType from, ElementType to) {
  return KernelDefBuilder("Cast")
      .type_constraint("T1", {from, ElementType::int8})
      .type_constraint("T2", {to})
      .build();
}
constexpr KernelDef float_to_int = cast(ElementType::float32, ElementType::int32);
constexpr KernelDef float_to_bool = cast(ElementType::float32, ElementType::boolean);
constexpr KernelDef double_to_int = cast(ElementType::float64, ElementType::int32);

Result<KernelFunction> no_work(AttributeReader& /*attributes*/) {
  return KernelFunction([](Context&) { return Status(); });
}

/// `conflict_free` is the condition that `Registry` asserts.
template <const KernelDef& first, const KernelDef& second, bool accepted>
void check_pair() {
  static_assert(detail::conflict_free<Define<first, Copy>, Define<second, Copy>>() == accepted);
  if constexpr (accepted) CHECK(Registry<Define<first, Copy>, Define<second, Copy>>::entries().size() == 2);
  KernelRegistry kernels;
  REQUIRE(kernels.add(first, no_work).ok());
  CHECK(kernels.add(second, no_work).code() == (accepted ? Code::ok : Code::bad_argument));
}

TEST_CASE("definitions conflict alike at compile time and at run time") {
  check_pair<since_6, since_6_again, false>();
  check_pair<since_6, since_6_named_domain, false>();
  check_pair<since_6, since_6_other_domain, true>();
  check_pair<since_6, from_1_to_5, true>();
  check_pair<since_6, from_1_to_6, false>();
  check_pair<since_6, since_1, true>();
  check_pair<from_5_to_6, from_6_to_7, false>();
  check_pair<since_6, since_6_other_provider, true>();
  check_pair<since_6, since_6_other_type, true>();
  check_pair<float_to_int, float_to_bool, true>();
  check_pair<float_to_int, double_to_int, false>();
}

TEST_CASE("look-up gives the newest definition that the opset allows") {
  KernelRegistry kernels;
  SUBCASE("compiled") { kernels = Registry<Define<since_6, Copy>, Define<since_1, Copy>>(); }
  SUBCASE("added") {
    REQUIRE(kernels.add(since_6, no_work).ok());
    CHECK(kernels.find("", "Elu", 5, ElementType::float32) == nullptr);
    REQUIRE(kernels.add(since_1, no_work).ok());
  }
  for (const auto& [opset, since] : {std::pair(1, 1), std::pair(5, 1), std::pair(6, 6), std::pair(22, 6)}) {
    const KernelDef* const found = kernels.find("ai.onnx", "Elu", opset, ElementType::float32);
    REQUIRE(found != nullptr);
    CHECK(found->since() == since);
  }
  CHECK(kernels.find("", "Elu", 6, ElementType::float64) == nullptr);
  CHECK(kernels.find("", "Elu", 6, ElementType::float32, "gpu") == nullptr);
}

TEST_CASE("a run-time definition keeps its own text") {
  KernelRegistry kernels;
  {
    std::string name = "AnOperatorWithALongName";
    REQUIRE(kernels.add(KernelDefBuilder(name).domain("test").build(), no_work).ok());
    name.assign(name.size(), 'x');
  }
  CHECK(kernels.find("test", "AnOperatorWithALongName", 1, ElementType::int8) != nullptr);
}

TEST_CASE("a faulty definition is refused") {
  KernelRegistry kernels;
  CHECK(kernels.add(KernelDefBuilder("").build(), no_work).code() == Code::bad_argument);
  CHECK(kernels.add(elu().versions(7, 6).build(), no_work).code() == Code::bad_argument);
  CHECK(kernels.add(since_6, {}).code() == Code::bad_argument);
}

TEST_CASE("a registry that conflicts adds nothing") {
  KernelRegistry kernels = Registry<Define<since_6, Copy>>();
  CHECK_FALSE(kernels.add(Registry<Define<float_to_int, Copy>, Define<since_6_again, Copy>>()).ok());
  CHECK(kernels.find("", "Cast", 13, ElementType::float32) == nullptr);
}

TEST_CASE("a registry has the types that it lists, for each variable") {
  using Kernels = Registry<Use<ops::Gather, List<float, bfloat16>, List<int64>>>;
  static_assert(Kernels::has<ops::Gather, bfloat16> && !Kernels::has<ops::Gather, double> &&
                !Kernels::has<Copy, float>);
  CHECK(support(Kernels(), {"", "Gather", 13, "Tind", ElementType::int64}).built);
  CHECK_FALSE(support(Kernels(), {"", "Gather", 13, "Tind", ElementType::int32}).built);
  CHECK(support(Registry<Use<ops::Gather, float>>(), {"", "Gather", 13, "Tind", ElementType::int32}).built);
}

TEST_CASE("a selection answers at compile time") {
  constexpr Selection no_complex =
      Selection(Profile::full).without({ElementType::complex64}).without(OpName::Det);
  static_assert(support(no_complex, {"", "Gather", 13, "T", ElementType::string}).built);
  static_assert(!support(no_complex, {"", "Gather", 13, "T", ElementType::complex64}).built);
  static_assert(!support(no_complex, {"", "Det", 22, "T", ElementType::float32}).built);
  constexpr Support beyond = support(no_complex, {"", "Conv", 11, "T", ElementType::bfloat16});
  CHECK((beyond.built && !beyond.in_spec));
  CHECK_FALSE(support(no_complex, {"", "Add", 14, "T", ElementType::boolean}).supported);
  // Without an 8-bit type no node of this operator could run.
  CHECK_FALSE(
      support(Selection(Profile::float32), {"", "MatMulInteger", 10, "T3", ElementType::int32}).built);
}

}  // namespace
