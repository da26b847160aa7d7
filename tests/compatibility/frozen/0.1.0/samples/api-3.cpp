#include "tyke/call.hpp"
#include "tyke/ops/math/arithmetic.hpp"

tyke::Status add(const float* a, const float* b, float* sum) {
  tyke::TensorView output = tyke::view_of(sum, {6});
  return tyke::call<float>(tyke::ops::Add{}, {tyke::view_of(a, {2, 3}), tyke::view_of(b, {3})}, output);
}
