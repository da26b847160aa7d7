// Tensors of numbers, sequences and maps.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "objects.hpp"

namespace tyke::c {
namespace {

/// With no data yet.
Result<TensorView> view_for(const std::int64_t* extents, std::size_t rank, ONNXTensorElementDataType type) {
  TYKE_ASSIGN(const auto list, list_of(extents, rank));
  if (rank > max_rank)
    return fail(Code::bad_argument, "the shape has {} axes, and the limit is {}", rank, max_rank);
  TensorView view;
  TYKE_ASSIGN(view.type, from_ort(type));
  view.shape = {};
  for (const std::int64_t extent : list) view.shape.push_back(extent);
  TYKE_TRY(detail::checked_count(view.shape, Code::bad_argument).status());
  return view;
}

std::shared_ptr<void> freed_by(OrtAllocator& allocator, void* memory) {
  return {memory, [&allocator](void* block) { allocator.Free(&allocator, block); }};
}

Result<Tensor> new_tensor(OrtAllocator& allocator, TensorView view) {
  if (view.type == ElementType::string) return Tensor::allocate(view.type, view.shape);
  TYKE_ASSIGN(view.data, allocate(allocator, detail::byte_size(view.type, view.size())));
  return Tensor(view, freed_by(allocator, view.data));
}

Result<TensorView> view_over(void* data, std::size_t bytes, Result<TensorView> view) {
  TYKE_TRY(view.status());
  if (view->type == ElementType::string)
    return fail(Code::bad_argument, "strings cannot lie in the caller's memory");
  const std::size_t needed = detail::byte_size(view->type, view->size());
  if (bytes < needed || (data == nullptr && needed != 0)) {
    return fail(Code::bad_argument, "{}{} needs {} bytes, but got {}", view->type, view->shape, needed,
                data != nullptr ? bytes : 0);
  }
  view->data = data;
  return view;
}

Status give_value(Result<Value> value, OrtValue*& out) {
  return value.ok() ? give(out, new OrtValue{*std::move(value)}) : value.status();
}

Status locate(const TensorView& tensor, std::span<const std::int64_t> location, void*& out) {
  if (location.size() != tensor.shape.rank() || bits_of(tensor.type) < 8)
    return fail(Code::bad_argument, "{} indices give no address in {}{}", location.size(), tensor.type,
                tensor.shape);
  std::size_t index = 0;
  for (std::size_t axis = 0; axis < location.size(); ++axis) {
    if (location[axis] < 0 || location[axis] >= tensor.shape[axis])
      return fail(Code::bad_argument, "index {} is outside axis {} of shape {}", location[axis], axis,
                  tensor.shape);
    index = index * tensor.shape.extent(axis) + static_cast<std::size_t>(location[axis]);
  }
  return give(out, static_cast<std::byte*>(tensor.data) + detail::byte_size(tensor.type, index));
}

void add_tensors(OrtApi& api) {
  using Type = ONNXTensorElementDataType;
  fill(api.CreateTensorAsOrtValue,
       [](OrtAllocator& allocator, const std::int64_t* extents, std::size_t rank, Type type,
          OrtValue*& out) -> Status {
         TYKE_ASSIGN(const TensorView view, view_for(extents, rank, type));
         TYKE_ASSIGN(const Tensor tensor, new_tensor(allocator, view));
         return give_value(Value(tensor), out);
       });
  fill(api.CreateTensorWithDataAsOrtValue,
       [](const OrtMemoryInfo& /*info*/, void* data, std::size_t bytes, const std::int64_t* extents,
          std::size_t rank, Type type, OrtValue*& out) -> Status {
         TYKE_ASSIGN(const TensorView view, view_over(data, bytes, view_for(extents, rank, type)));
         return give_value(Value(Tensor(view)), out);
       });
  fill(api.CreateTensorWithDataAndDeleterAsOrtValue,
       [](OrtAllocator& deleter, void* data, std::size_t bytes, const std::int64_t* extents, std::size_t rank,
          Type type, OrtValue*& out) -> Status {
         TYKE_ASSIGN(const TensorView view, view_over(data, bytes, view_for(extents, rank, type)));
         return give_value(Value(Tensor(view, freed_by(deleter, data))), out);
       });
  fill(api.GetTensorMutableData, [](OrtValue& value, void*& out) -> Status {
    TYKE_ASSIGN(const TensorView* const tensor, tensor_of(value));
    return give(out, tensor->data);
  });
  fill(api.GetTensorData, [](const OrtValue& value, const void*& out) -> Status {
    TYKE_ASSIGN(const TensorView* const tensor, tensor_of(value));
    return give(out, tensor->data);
  });
  fill(api.GetTensorSizeInBytes, [](const OrtValue& value, std::size_t& out) -> Status {
    TYKE_ASSIGN(const TensorView* const tensor, tensor_of(value));
    if (tensor->type == ElementType::string) return fail(Code::bad_argument, "strings have no fixed size");
    return give(out, value.value.tensor().byte_size());
  });
  fill(api.GetTensorElementTypeAndShapeDataReference,
       [](const OrtValue& value, Type& type, const std::int64_t*& extents, std::size_t& rank) -> Status {
         TYKE_ASSIGN(const TensorView* const tensor, tensor_of(value));
         type = to_ort(tensor->type);
         rank = tensor->shape.rank();
         return give(extents, rank != 0 ? &*tensor->shape.begin() : nullptr);
       });
  fill(api.TensorAt,
       [](OrtValue& value, const std::int64_t* indices, std::size_t count, void*& out) -> Status {
         TYKE_ASSIGN(const TensorView* const tensor, tensor_of(value));
         TYKE_ASSIGN(const auto location, list_of(indices, count));
         return locate(*tensor, location, out);
       });
  fill(api.GetTensorMemoryInfo,
       [](const OrtValue& /*value*/, const OrtMemoryInfo*& out) { return give(out, &cpu_memory()); });
}

Result<Value> sequence_of(std::vector<Value> items) {
  const ElementType element = items.front().element_type();
  for (const Value& item : items) {
    const bool may_be_item = item.kind() == Value::Kind::tensor || item.kind() == Value::Kind::map;
    if (!may_be_item || item.kind() != items.front().kind() || item.element_type() != element)
      return fail(Code::bad_argument, "a sequence holds tensors or maps, all of one type");
  }
  return Value::sequence(element, std::move(items));
}

Result<Value> map_of(std::span<const Value> parts) {
  const auto is_list = [](const Value& part) {
    return part.kind() == Value::Kind::tensor && part.tensor().shape().rank() == 1;
  };
  if (parts.size() != 2 || !is_list(parts[0]) || !is_list(parts[1]) ||
      parts[0].tensor().size() != parts[1].tensor().size() ||
      !ElementSet{ElementType::int64, ElementType::string}.contains(parts[0].element_type()))
    return fail(Code::bad_argument,
                "a map needs a list of int64 or string keys, and a list of as many values");
  return Value::map(parts[0].tensor(), parts[1].tensor());
}

/// Of copies of the parts.
Result<Value> container_of(std::span<const OrtValue* const> parts, ONNXType type) {
  if (parts.empty()) return fail(Code::bad_argument, "a sequence or map needs at least one value");
  std::vector<Value> copies;
  for (const OrtValue* part : parts) {
    if (part == nullptr) return fail(Code::bad_argument, "value {} is null", copies.size());
    TYKE_ASSIGN(copies.emplace_back(), drop_in::unshared(part->value));
  }
  if (type == ONNX_TYPE_SEQUENCE) return sequence_of(std::move(copies));
  return type == ONNX_TYPE_MAP ? map_of(copies)
                               : fail(Code::bad_argument, "only sequences and maps are made of values");
}

/// A map's parts are its keys and its values.
Result<std::size_t> count_parts(const Value& value) {
  if (value.kind() == Value::Kind::map) return 2;
  if (value.kind() == Value::Kind::sequence) return value.items().size();
  return fail(Code::bad_argument, "the value is neither a sequence nor a map");
}

Result<Value> copy_of_part(const Value& value, int index) {
  TYKE_ASSIGN(const std::size_t count, count_parts(value));
  if (index < 0 || static_cast<std::size_t>(index) >= count)
    return fail(Code::bad_argument, "index {} is out of range: there are {}", index, count);
  if (value.kind() == Value::Kind::map) return drop_in::unshared(index == 0 ? value.keys() : value.values());
  return drop_in::unshared(value.items()[static_cast<std::size_t>(index)]);
}

}  // namespace

Result<const TensorView*> tensor_of(const OrtValue& value) {
  if (value.value.kind() == Value::Kind::tensor) return &value.value.tensor().view();
  return fail(Code::bad_argument, "the value is {}, and no tensor", detail::describe(value.value));
}

void add_values(OrtApi& api) {
  add_tensors(api);
  fill(api.IsTensor,
       [](const OrtValue& ort, int& out) { return give(out, ort.value.kind() == Value::Kind::tensor); });
  fill(api.IsSparseTensor, [](const OrtValue& /*value*/, int& out) { return give(out, false); });
  fill(api.HasValue, [](const OrtValue& ort, int& out) { return give(out, ort.value.has_value()); });
  fill(api.CreateValue,
       [](const OrtValue* const* parts, std::size_t count, ONNXType type, OrtValue*& out) -> Status {
         TYKE_ASSIGN(const auto list, list_of(parts, count));
         return give_value(container_of(list, type), out);
       });
  fill(api.GetValueCount, [](const OrtValue& ort, std::size_t& out) -> Status {
    TYKE_ASSIGN(out, count_parts(ort.value));
    return {};
  });
  fill(api.GetValue, [](const OrtValue& ort, int index, OrtAllocator* /*allocator*/, OrtValue*& out) {
    return give_value(copy_of_part(ort.value, index), out);
  });
  fill_releases(api.ReleaseValue);
}

}  // namespace tyke::c
