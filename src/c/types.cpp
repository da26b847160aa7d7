// Descriptions of types and shapes.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "objects.hpp"

namespace tyke::c {
namespace {

using Kind = TypeInfo::Kind;
using TensorInfo = OrtTensorTypeAndShapeInfo;

/// The types after the 4-bit float, in ONNX Runtime's order.
constexpr ElementType later_types[] = {ElementType::uint2, ElementType::int2, ElementType::float8e8m0};
constexpr int first_later_type = static_cast<int>(ElementType::float4e2m1) + 1;

ONNXType onnx_type(Kind kind) {
  constexpr ONNXType types[] = {ONNX_TYPE_UNKNOWN, ONNX_TYPE_TENSOR,   ONNX_TYPE_SPARSETENSOR,
                                ONNX_TYPE_OPAQUE,  ONNX_TYPE_SEQUENCE, ONNX_TYPE_MAP,
                                ONNX_TYPE_OPTIONAL};
  return types[static_cast<std::size_t>(kind)];
}

TypeInfo type_of(const Value& value) {
  if (value.kind() == Value::Kind::tensor)
    return TypeInfo::tensor(value.element_type(), symbolic_shape(value.tensor().shape()));
  if (value.kind() == Value::Kind::map)
    return TypeInfo::map(value.keys().type(), TypeInfo::tensor(value.element_type()));
  if (value.kind() != Value::Kind::sequence) return {};
  const bool has_maps = !value.items().empty() && value.items().front().kind() == Value::Kind::map;
  return TypeInfo::sequence(has_maps ? type_of(value.items().front())
                                     : TypeInfo::tensor(value.element_type()));
}

std::span<const Dimension> dimensions_of(const TensorInfo& info) {
  return info.type.shape ? *info.type.shape : std::span<const Dimension>();
}

/// Sets each of up to `room` items from the dimension at its place.
template <class T, class Get>
Status give_each_dimension(const TensorInfo& info, T* items, std::size_t room, Get get) {
  const std::span<const Dimension> dimensions = dimensions_of(info);
  TYKE_ASSIGN(const std::span<T> list, list_of(items, std::min(room, dimensions.size())));
  for (std::size_t axis = 0; axis < list.size(); ++axis) list[axis] = get(dimensions[axis]);
  return {};
}

void add_tensor_types(OrtApi& api) {
  fill(api.CreateTensorTypeAndShapeInfo,
       [](TensorInfo*& out) { return give(out, new TensorInfo{TypeInfo::tensor(ElementType::float32)}); });
  fill(api.SetTensorElementType, [](TensorInfo& info, ONNXTensorElementDataType type) -> Status {
    TYKE_ASSIGN(info.type.element, from_ort(type));
    return {};
  });
  fill(api.SetDimensions, [](TensorInfo& info, const std::int64_t* extents, std::size_t rank) -> Status {
    TYKE_ASSIGN(const auto list, list_of(extents, rank));
    return give(info.type.shape, symbolic_shape(list));
  });
  fill(api.SetSymbolicDimensions, [](TensorInfo& info, const char** names, std::size_t rank) -> Status {
    TYKE_ASSIGN(const auto list, list_of(names, rank));
    SymbolicShape& shape = info.type.shape ? *info.type.shape : info.type.shape.emplace();
    shape.resize(std::max(shape.size(), rank));
    for (std::size_t axis = 0; axis < rank; ++axis)
      shape[axis].symbol = list[axis] != nullptr ? list[axis] : "";
    return {};
  });
  fill(api.GetTensorElementType, [](const TensorInfo& info, ONNXTensorElementDataType& out) {
    return give(out, to_ort(info.type.element));
  });
  fill(api.TensorTypeAndShape_HasShape, [](const TensorInfo& info) { return info.type.shape.has_value(); });
  fill(api.GetDimensionsCount,
       [](const TensorInfo& info, std::size_t& out) { return give(out, dimensions_of(info).size()); });
  fill(api.GetDimensions, [](const TensorInfo& info, std::int64_t* extents, std::size_t room) {
    return give_each_dimension(info, extents, room, [](const Dimension& each) { return each.extent(); });
  });
  fill(api.GetSymbolicDimensions, [](const TensorInfo& info, const char** names, std::size_t room) {
    return give_each_dimension(info, names, room, [](const Dimension& each) { return each.symbol.c_str(); });
  });
  fill(api.GetTensorShapeElementCount, [](const TensorInfo& info, std::size_t& out) {
    out = 1;
    for (const Dimension& each : dimensions_of(info)) {
      if (!each.is_number()) return give(out, -1);
      if (__builtin_mul_overflow(out, each.extent(), &out))
        return fail(Code::bad_argument, "the shape has too many elements");
    }
    return Status();
  });
}

/// Null unless the type is of this kind.
template <Kind Wanted, class View>
void fill_cast(auto& slot) {
  fill(slot, [](const OrtTypeInfo& info, const View*& out) {
    return give(out, info.type.kind() == Wanted ? &info : nullptr);
  });
}

template <class View>
void fill_inner(auto& slot) {
  fill(slot, [](const View& info, OrtTypeInfo*& out) {
    TypeInfo inner = info.type;
    inner.layers.erase(inner.layers.begin());
    return give_type(std::move(inner), out);
  });
}

}  // namespace

Result<ElementType> from_ort(ONNXTensorElementDataType type) {
  const int code = type;
  if (code > 0 && code < first_later_type) return static_cast<ElementType>(code);
  if (code > 0 && code - first_later_type < std::ssize(later_types))
    return later_types[code - first_later_type];
  return fail(Code::bad_argument, "there is no element type {}", code);
}

ONNXTensorElementDataType to_ort(ElementType type) {
  if (static_cast<int>(type) < first_later_type) return static_cast<ONNXTensorElementDataType>(type);
  const ElementType* const found = std::ranges::find(later_types, type);
  return static_cast<ONNXTensorElementDataType>(
      found != std::end(later_types) ? first_later_type + (found - later_types) : 0);
}

Status give_type(TypeInfo type, OrtTypeInfo*& out) {
  out = new OrtTypeInfo;
  out->type = std::move(type);
  return {};
}

void add_types(OrtApi& api) {
  add_tensor_types(api);
  fill(api.GetOnnxTypeFromTypeInfo,
       [](const OrtTypeInfo& info, ONNXType& out) { return give(out, onnx_type(info.type.kind())); });
  fill(api.GetDenotationFromTypeInfo, [](const OrtTypeInfo& info, const char*& text, std::size_t& length) {
    const std::string& denotation =
        info.type.layers.empty() ? info.type.denotation : info.type.layers.front().denotation;
    text = denotation.c_str();
    return give(length, denotation.size());
  });
  fill_cast<Kind::tensor, TensorInfo>(api.CastTypeInfoToTensorInfo);
  fill_cast<Kind::map, OrtMapTypeInfo>(api.CastTypeInfoToMapTypeInfo);
  fill_cast<Kind::sequence, OrtSequenceTypeInfo>(api.CastTypeInfoToSequenceTypeInfo);
  fill_cast<Kind::optional, OrtOptionalTypeInfo>(api.CastTypeInfoToOptionalTypeInfo);
  fill_inner<OrtMapTypeInfo>(api.GetMapValueType);
  fill_inner<OrtSequenceTypeInfo>(api.GetSequenceElementType);
  fill_inner<OrtOptionalTypeInfo>(api.GetOptionalContainedTypeInfo);
  fill(api.GetMapKeyType, [](const OrtMapTypeInfo& info, ONNXTensorElementDataType& out) {
    return give(out, to_ort(info.type.layers.front().key));
  });

  fill(api.GetTypeInfo, [](const OrtValue& ort, OrtTypeInfo*& out) {
    return ort.value.has_value() ? give_type(type_of(ort.value), out) : give(out, nullptr);
  });
  fill(api.GetValueType,
       [](const OrtValue& ort, ONNXType& out) { return give(out, onnx_type(type_of(ort.value).kind())); });
  fill(api.GetTensorTypeAndShape, [](const OrtValue& ort, TensorInfo*& out) -> Status {
    TYKE_TRY(tensor_of(ort).status());
    return give(out, new TensorInfo{type_of(ort.value)});
  });
  fill_releases(api.ReleaseTypeInfo, api.ReleaseTensorTypeAndShapeInfo, api.ReleaseMapTypeInfo,
                api.ReleaseSequenceTypeInfo);
}

}  // namespace tyke::c
