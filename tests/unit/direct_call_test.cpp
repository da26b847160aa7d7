#include <doctest/doctest.h>

#include <array>
#include <xtensor/generators/xbuilder.hpp>
#include <xtensor/misc/xmanipulation.hpp>
#include <xtensor/views/xstrided_view.hpp>

#include "tyke/call.hpp"
#include "tyke/ops/activation/sigmoid.hpp"
#include "tyke/ops/indexing/non_zero.hpp"
#include "tyke/ops/logic/comparison.hpp"
#include "tyke/ops/math/arithmetic.hpp"
#include "tyke/ops/math/clip.hpp"
#include "tyke/ops/shape/flatten.hpp"
#include "tyke/ops/sort/top_k.hpp"
#include "tyke/xtensor.hpp"

namespace {

using namespace tyke;

TEST_CASE("a direct call computes into the host's memory") {
  const std::array<float, 4> a{1, 2, 3, 4};
  const std::array<float, 2> b{10, 20};
  std::array<float, 5> sum{};
  TensorView output = view_of(sum.data(), {5});
  const auto add = [&](const TensorView& second) {
    return call<float>(ops::Add{}, {view_of(a.data(), {2, 2}), second}, output);
  };

  SUBCASE("and gives the shape") {
    REQUIRE(add(view_of(b.data(), {2})).ok());
    CHECK(output.shape == Shape{2, 2});
    CHECK(sum == std::array<float, 5>{11, 22, 13, 24, 0});
  }
  SUBCASE("also where a session would share memory") {
    REQUIRE(call<float>(ops::Flatten{.axis = 0}, {view_of(a.data(), {2, 2})}, output).ok());
    CHECK(output.shape == Shape{1, 4});
    CHECK(sum[3] == 4);
  }
  SUBCASE("but not past its end") {
    output.shape = {3};
    CHECK(add(view_of(b.data(), {2})).message() == "output 0 has shape [2, 2], but room for only 3 elements");
    CHECK(sum[0] == 0);
  }
  SUBCASE("and refuses wrong arguments") {
    const int32 one = 1;
    CHECK(add(view_of(a.data(), {3})).code() == Code::bad_argument);
    CHECK(add({}).message() == "input 1 is missing");
    CHECK(add(view_of(&one, {})).message() == "input 1 is int32, but must be float like an earlier argument");
    CHECK(call<float>(ops::Add{}, {view_of(&one, {}), view_of(&one, {})}, output).code() == Code::not_built);
  }
}

TEST_CASE("an operator runs on xtensor expressions") {
  const xt::xarray<float> x{{-4, 0, 1}, {3, 2, 8}};
  const xt::xarray<float> two = 2.0F;
  CHECK(*evaluate(ops::Add{}, x, two) == x + two);
  CHECK(*evaluate(ops::Add{}, xt::transpose(x), xt::ones<float>({2})) == xt::transpose(x) + 1);
  CHECK(*evaluate(ops::HardSigmoid{.alpha = 0.25F}, x) == xt::xarray<float>{{0, 0.5, 0.75}, {1, 1, 1}});
  CHECK(*evaluate(ops::Less{}, x, two) == (x < two));
  CHECK(*evaluate(ops::Clip{}, x, omitted, two) == xt::minimum(x, two));
  CHECK(*evaluate(ops::NonZero{}, xt::xarray<float>{0, 5, 0, 7}) ==
        xt::reshape_view(xt::arange<int64>(1, 4, 2), {1, 2}));
  CHECK(evaluate(ops::Add{}, x, xt::xarray<float>{1, 2}).status().code() == Code::bad_argument);

  const xt::xarray<bfloat16> narrow{bfloat16(1.5F), bfloat16(-2.0F)};
  CHECK(static_cast<float>((*evaluate(ops::Add{}, narrow, narrow))(1)) == -4);

  const auto top = evaluate_all<float, int64>(ops::TopK{}, x, xt::ones<int64>({1}));
  REQUIRE(top.ok());
  CHECK(std::get<1>(*top) == xt::ones<int64>({2, 1}) * 2);
}

TEST_CASE("tensors and containers view each other without a copy") {
  const xt::xarray<float> x{{1, 2}, {3, 4}};
  const Tensor tensor = borrow(x);
  CHECK(tensor.shape() == Shape{2, 2});
  const auto view = as_xtensor<float>(tensor);
  REQUIRE(view.ok());
  CHECK(&(*view)(1, 0) == &x(1, 0));
  CHECK(as_xtensor<double>(tensor).status().message() == "the tensor holds float, not double");
}

}  // namespace
