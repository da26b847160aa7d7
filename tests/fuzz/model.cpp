// Loads any bytes as a model, and runs it. Most seeds hold their inputs as initializers, so that mutations
// reach those too.

#include <chrono>
#include <cstdint>
#include <vector>

#include "model_mutator.hpp"
#include "tyke/io/value_proto.hpp"
#include "tyke/tyke.hpp"

namespace {

using namespace tyke;

/// A tensor of the declared type and shape, with small bytes. It is empty if there can be no such tensor.
Value input_for(const NodeArg& declared) {
  Shape shape;
  for (const Dimension& axis : declared.shape() != nullptr ? *declared.shape() : SymbolicShape())
    shape.push_back(axis.is_number() ? axis.extent() : 2);
  const Result<std::size_t> count = detail::checked_count(shape);
  if (!count.ok() || *count > 65536) return {};
  Result<Tensor> tensor = Tensor::allocate(declared.value_type().element, shape);
  if (!tensor.ok()) return {};
  for (std::size_t i = 0; tensor->type() != ElementType::string && i < tensor->byte_size(); ++i)
    static_cast<std::uint8_t*>(tensor->data())[i] = i % 16 == 0 ? 1 : 0;
  return *tensor;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  detail::proto::ModelProto model;
  if (seed % 5 == 0 || !model.ParseFromArray(data, static_cast<int>(size)))
    return LLVMFuzzerMutate(data, size, most);
  fuzzing::ModelMutator(seed).change(model);
  const std::string bytes = model.SerializeAsString();
  return bytes.size() <= most ? bytes.copy(reinterpret_cast<char*>(data), most) : size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t memory = std::size_t{1} << 21;
  Result<Model> model = parse_model({reinterpret_cast<const char*>(data), size}, {.max_bytes = memory});
  if (!model.ok()) return 0;
  const SessionOptions options{
      .threads = 1,
      .passes = size % 4 != 0 ? PassSet::all() : PassSet::none(),
      .limits = {.memory = memory, .trips = 50, .time = std::chrono::milliseconds(200)}};
  const Result<Session> session = Session::create(*std::move(model), builtin_kernels(), options);
  if (!session.ok()) return 0;
  std::vector<Value> inputs;
  for (const NodeArg* input : session->inputs()) inputs.push_back(input_for(*input));
  const Result<std::vector<Value>> results = session->run(inputs);
  // Reading the results shows one that points outside its memory.
  for (std::size_t i = 0; results.ok() && i < results->size(); ++i)
    static_cast<void>(serialize_value((*results)[i], session->outputs()[i]->value_type()));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
