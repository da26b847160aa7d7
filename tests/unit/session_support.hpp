#pragma once

// Small float models built in code, and the few kernels that they need.

#include <doctest/doctest.h>

#include <cstddef>
#include <vector>

#include "tyke/ops/activation/relu.hpp"
#include "tyke/ops/control/loop.hpp"
#include "tyke/ops/layout/concat.hpp"
#include "tyke/ops/math/arithmetic.hpp"
#include "tyke/ops/shape/identity.hpp"
#include "tyke/registry/registry.hpp"
#include "tyke/runtime/session.hpp"

namespace tyke::testing {

using FewKernels =
    Registry<Use<ops::Add, float>, Use<ops::Sub, float>, Use<ops::Mul, float>, Use<ops::Relu, float>,
             Use<ops::Concat, float>, Use<ops::Identity, float, bool>, Use<ops::Loop, float, bool, int64>>;

/// With the input "x" and the output "y", and no node.
inline Model float_model(ElementType type = ElementType::float32) {
  Model model;
  model.import_opset("", 21);
  model.import_opset("test", 1);
  model.graph.add_input("x", TypeInfo::tensor(type, SymbolicShape{"n"}));
  model.graph.add_output("y");
  return model;
}

inline Tensor floats(const std::vector<float>& values) {
  return *Tensor::from<float>({static_cast<std::int64_t>(values.size())}, values);
}

inline std::vector<float> floats_of(const Value& value) {
  const auto elements = value.tensor().elements<float>();
  return {elements.begin(), elements.end()};
}

template <class T>
T must(Result<T> result) {
  REQUIRE_MESSAGE(result.ok(), std::string(result.status().message()));
  return *std::move(result);
}

inline std::vector<float> run_floats(const Session& session, const std::vector<float>& x) {
  return floats_of(must(session.run({floats(x)})).front());
}

inline bool mentions(const Status& status, std::string_view text) {
  return status.message().find(text) != std::string_view::npos;
}

inline Tensor ones_of(const Shape& shape) {
  return must(Tensor::from<float>(shape, std::vector<float>(shape.count(), 1)));
}

}  // namespace tyke::testing
