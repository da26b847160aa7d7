// Reads any bytes as a model and as each kind of value. Protobuf is the oracle: what it refuses, tyke must,
// and a file must read as it does once protobuf has written it again.

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "tyke/io/load_model.hpp"
#include "tyke/io/protobuf.hpp"
#include "tyke/io/save_model.hpp"
#include "tyke/io/value_proto.hpp"

namespace {

using namespace tyke;

Result<std::string> resaved(std::string_view bytes) {
  TYKE_ASSIGN(const Model model, parse_model(bytes, {.max_bytes = std::size_t{1} << 21}));
  return serialize_model(model);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  using enum Container;
  for (const Container container : {tensor, sequence, optional_tensor, string_map}) {
    const ValueType declared{ElementType::float32, container};
    if (const Result<Value> value = parse_value(bytes, declared); value.ok())
      static_cast<void>(serialize_value(*value, declared));
  }

  if (form_of(bytes, detail::wire::Content::ModelProto) != detail::wire::Form::good) return 0;
  detail::proto::ModelProto message;
  if (!detail::parse(message, bytes, detail::wire::max_depth)) std::abort();
  const Result<std::string> direct = resaved(bytes);
  if (!message.has_graph() && !direct.ok()) return 0;  // the refusal guesses from the bytes what they are
  const Result<std::string> by_protobuf = resaved(message.SerializeAsString());
  if (direct.status().message() != by_protobuf.status().message() || (direct.ok() && *direct != *by_protobuf))
    std::abort();
  return 0;
}
