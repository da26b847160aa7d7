// A host of the minimal tier: one operator, called directly.

#include <cstdio>

#include "tyke/call.hpp"
#include "tyke/ops/math/arithmetic.hpp"

int main() {
  const float x[] = {1, 2, 3};
  float y[3] = {};
  tyke::TensorView sum = tyke::view_of(y, {3});
  const tyke::Status status =
      tyke::call<float>(tyke::ops::Add{}, {tyke::view_of(x, {3}), tyke::view_of(x, {3})}, sum);
  std::printf("%g %g %g\n", static_cast<double>(y[0]), static_cast<double>(y[1]), static_cast<double>(y[2]));
  return static_cast<int>(status.code());
}
