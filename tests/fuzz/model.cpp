// Loads any bytes as a model and runs it. The seeds hold their inputs as initializers, so mutations reach
// those too.

#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>

#include "tyke/tyke.hpp"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

namespace proto = tyke::detail::proto;

/// Changes one part of a model, and keeps its encoding valid.
class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  void change(proto::ModelProto& model) {
    if (below(20) == 0 && model.opset_import_size() != 0)
      return pick(*model.mutable_opset_import()).set_version(below(28));
    change(*model.mutable_graph());
  }

 private:
  int below(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }

  template <class List>
  typename List::value_type& pick(List& list) {
    return *list.Mutable(below(list.size()));
  }

  std::int64_t integer() {
    constexpr std::array<std::int64_t, 7> edges{INT32_MAX, INT32_MIN, 1LL << 31, 1LL << 32,
                                                1LL << 62, INT64_MAX, INT64_MIN};
    return below(3) == 0 ? edges[random_() % edges.size()] : below(14) - 5;
  }

  float floating() {
    using Limits = std::numeric_limits<float>;
    constexpr std::array<float, 8> edges{
        0, -1, 0.5F, 1e-30F, 3e9F, -3e9F, Limits::infinity(), Limits::quiet_NaN()};
    return edges[random_() % edges.size()];
  }

  template <class List, class Item>
  void change_list(List& list, Item item) {
    if (list.empty() || below(4) == 0) {
      list.Add(std::move(item));
    } else if (below(3) == 0) {
      list.RemoveLast();
    } else {
      pick(list) = std::move(item);
    }
  }

  void change(proto::GraphProto& graph) {
    if (graph.initializer_size() != 0 && below(2) == 0) return change(pick(*graph.mutable_initializer()));
    if (graph.node_size() == 0) return;
    proto::NodeProto& node = pick(*graph.mutable_node());
    if (node.attribute_size() != 0 && below(4) != 0) return change(pick(*node.mutable_attribute()));
    const proto::NodeProto& other = pick(*graph.mutable_node());
    const std::string name =
        other.input_size() == 0 || below(3) == 0 ? "" : other.input(below(other.input_size()));
    change_list(below(4) == 0 ? *node.mutable_output() : *node.mutable_input(), name);
  }

  void change(proto::AttributeProto& attribute) {
    if (attribute.has_g()) return change(*attribute.mutable_g());
    if (attribute.has_t()) return change(*attribute.mutable_t());
    if (attribute.has_i()) attribute.set_i(integer());
    if (attribute.has_f()) attribute.set_f(floating());
    if (attribute.type() == proto::AttributeProto::INTS) change_list(*attribute.mutable_ints(), integer());
    if (attribute.type() == proto::AttributeProto::FLOATS)
      change_list(*attribute.mutable_floats(), floating());
  }

  void change(proto::TensorProto& tensor) {
    if (!tensor.has_raw_data()) return;
    std::string& bytes = *tensor.mutable_raw_data();
    if (const std::int64_t value = integer(); below(2) == 0 && bytes.size() >= sizeof value) {
      std::memcpy(&bytes[random_() % (bytes.size() / sizeof value) * sizeof value], &value, sizeof value);
      return;
    }
    if (below(6) == 0) tensor.set_data_type(1 + below(26));
    change_list(*tensor.mutable_dims(), std::int64_t{below(6)});
    const tyke::Shape shape(std::span(tensor.dims().data(), static_cast<std::size_t>(tensor.dims_size())));
    const tyke::Result<std::size_t> count = tyke::detail::checked_count(shape);
    if (count.ok() && *count < 4096)
      bytes.resize(tyke::detail::byte_size(tyke::element_type_from_code(tensor.data_type()), *count), 1);
  }

  std::minstd_rand random_;
};

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  proto::ModelProto model;
  if (seed % 4 == 0 || !model.ParseFromArray(data, static_cast<int>(size)))
    return LLVMFuzzerMutate(data, size, most);
  Mutator(seed).change(model);
  const std::string bytes = model.SerializeAsString();
  return bytes.size() <= most ? bytes.copy(reinterpret_cast<char*>(data), most) : size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t memory = std::size_t{1} << 22;
  auto model = tyke::parse_model({reinterpret_cast<const char*>(data), size}, {.max_bytes = memory});
  if (!model.ok()) return 0;
  const tyke::SessionOptions options{
      .threads = 1,
      .passes = size % 2 == 0 ? tyke::PassSet::all() : tyke::PassSet::none(),
      .limits = {.memory = memory, .trips = 100, .time = std::chrono::seconds(2)}};
  const auto session = tyke::Session::create(*std::move(model), tyke::builtin_kernels(), options);
  if (session.ok()) static_cast<void>(session->run_named(std::span<const tyke::NamedValue>()));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
