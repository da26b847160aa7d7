#include <cfenv>
#include <set>

#include "session_support.hpp"
#include "tyke/registry/builtin.hpp"

#if defined(__x86_64__) || defined(__aarch64__)
namespace {

using namespace tyke;
using namespace tyke::testing;
using detail::FloatMode;

constexpr std::int64_t faint_rows = 20'000;  // enough for every thread

/// The bits of x times a column of ones, of x + x, and of 1 / 3, for a denormal x.
std::vector<std::uint32_t> faint_results(const SessionOptions& options) {
  Model model;
  model.import_opset("", 21);
  model.graph.add_input("x", TypeInfo::tensor(ElementType::float32));
  model.graph.add_initializer("ones", ones_of({2, 2}));
  model.graph.add_initializer("three", floats({3}));
  model.graph.add_node("MatMul", {"x", "ones"}, {"product"});
  model.graph.add_node("Add", {"x", "x"}, {"sum"});
  model.graph.add_node("Reciprocal", {"three"}, {"third"});
  for (const char* name : {"product", "sum", "third"}) model.graph.add_output(name);
  const Session session = must(Session::create(std::move(model), builtin_kernels(), options));
  const Tensor x =
      must(Tensor::from<float>({faint_rows, 2}, std::vector(2 * faint_rows, std::bit_cast<float>(5U))));
  std::vector<std::uint32_t> bits;
  for (const Value& result : must(session.run({x}))) {
    std::set<std::uint32_t> distinct;
    for (const float each : result.tensor().elements<float>())
      distinct.insert(std::bit_cast<std::uint32_t>(each));
    bits.insert(bits.end(), distinct.begin(), distinct.end());
  }
  return bits;
}

TEST_CASE("only products flush denormals, whatever the mode of the host's threads") {
  constexpr std::uint32_t third = 0x3EAAAAAB;
  for (const FloatMode mode : {FloatMode::exact(), FloatMode::flushing()}) {
    const detail::FloatModeScope scope(mode);
    std::fesetround(FE_TOWARDZERO);
    const FloatMode hosts = FloatMode::current();
    CHECK(faint_results({.threads = 3}) == std::vector<std::uint32_t>{0, 10, third});
    CHECK(faint_results({.threads = 3, .flush_denormals = false}) ==
          std::vector<std::uint32_t>{10, 10, third});
    CHECK(FloatMode::current() == hosts);
    std::fesetround(FE_TONEAREST);
  }
}

}  // namespace
#endif
