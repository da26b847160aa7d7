#include "arrays.hpp"

#include <nanobind/ndarray.h>

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <span>

#include "tyke/core/message.hpp"
#include "tyke/types/packed.hpp"

namespace tyke::python {
namespace {

constexpr const char* dtype_names[] = {"void",
                                       "float32",
                                       "uint8",
                                       "int8",
                                       "uint16",
                                       "int16",
                                       "int32",
                                       "int64",
                                       "object",
                                       "bool",
                                       "float16",
                                       "float64",
                                       "uint32",
                                       "uint64",
                                       "complex64",
                                       "complex128",
                                       "bfloat16",
                                       "float8_e4m3fn",
                                       "float8_e4m3fnuz",
                                       "float8_e5m2",
                                       "float8_e5m2fnuz",
                                       "uint4",
                                       "int4",
                                       "float4_e2m1fn",
                                       "float8_e8m0fnu",
                                       "uint2",
                                       "int2",
                                       "float6_e2m3fn",
                                       "float6_e3m2fn"};
static_assert(std::size(dtype_names) == ElementSet::all().size() + 1);

PyArray_Descr* descriptors[std::size(dtype_names)];  // never released

PyArray_Descr* descriptor_of(ElementType type) { return descriptors[static_cast<std::size_t>(type)]; }
PyArrayObject* as_numpy(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

/// For the functions of NumPy that take over a reference.
PyArray_Descr* new_reference(PyArray_Descr* descriptor) {
  nb::handle(reinterpret_cast<PyObject*>(descriptor)).inc_ref();
  return descriptor;
}

nb::object made(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

Result<ElementType> element_type(nb::handle array) {
  const int number = PyArray_TYPE(as_numpy(array));
  for (const ElementType type : ElementSet::all()) {
    if (descriptor_of(type)->type_num == number) return type;
  }
  if (number == NPY_LONGLONG) return ElementType::int64;
  if (number == NPY_ULONGLONG) return ElementType::uint64;
  const char kind = PyArray_DESCR(as_numpy(array))->kind;
  if (kind == 'U' || kind == 'S' || kind == 'T') return ElementType::string;
  return fail(Code::bad_argument, "ONNX has no type for {}", nb::repr(array.attr("dtype")).c_str());
}

Result<Shape> shape_of(nb::handle array) {
  const auto rank = static_cast<std::size_t>(PyArray_NDIM(as_numpy(array)));
  if (rank > max_rank) return fail(Code::bad_argument, "it has {} axes, and the limit is {}", rank, max_rank);
  Shape shape;
  for (const npy_intp extent : std::span(PyArray_DIMS(as_numpy(array)), rank)) shape.push_back(extent);
  return shape;
}

/// An array over `data` that keeps `owner` alive, or without data one that has its own memory.
nb::object new_array(ElementType type, std::span<const std::int64_t> extents, void* data = nullptr,
                     nb::object owner = {}, const npy_intp* strides = nullptr) {
  static_assert(sizeof(npy_intp) == sizeof(std::int64_t));
  nb::object array = made(PyArray_NewFromDescr(&PyArray_Type, new_reference(descriptor_of(type)),
                                               static_cast<int>(extents.size()), extents.data(), strides,
                                               data, data != nullptr ? NPY_ARRAY_WRITEABLE : 0, nullptr));
  if (data != nullptr && PyArray_SetBaseObject(as_numpy(array), owner.release().ptr()) != 0)
    throw nb::python_error();
  return array;
}

template <class Owner>
nb::capsule holding(Owner owner) {
  return {new Owner(std::move(owner)), [](void* held) noexcept { delete static_cast<Owner*>(held); }};
}

ElementType element_type(nb::dlpack::dtype given) {
  using enum ElementType;
  struct Kind {
    int code;  // DLDataTypeCode
    ElementSet types;
  };
  constexpr Kind kinds[] = {{0, {int8, int16, int32, int64}},
                            {1, {uint8, uint16, uint32, uint64}},
                            {2, {float16, float32, float64}},
                            {4, {bfloat16}},
                            {5, {complex64, complex128}},
                            {6, {boolean}},
                            {10, {float8e4m3fn}},
                            {11, {float8e4m3fnuz}},
                            {12, {float8e5m2}},
                            {13, {float8e5m2fnuz}},
                            {14, {float8e8m0}}};
  for (const Kind& kind : kinds) {
    for (const ElementType type : kind.types) {
      if (kind.code == given.code && bits_of(type) == given.bits && given.lanes == 1) return type;
    }
  }
  return undefined;
}

/// NumPy's own import refuses bfloat16 and fp8.
Result<nb::object> from_dlpack(nb::handle object) {
  nb::ndarray<nb::ro, nb::device::cpu> given;
  if (!nb::try_cast(object, given, false))
    return fail(Code::bad_argument, "it gives no tensor in the CPU's memory through DLPack");
  const ElementType type = element_type(given.dtype());
  if (type == ElementType::undefined)
    return fail(Code::bad_argument, "DLPack's type {} of {} bits is not supported", given.dtype().code,
                given.dtype().bits);
  std::vector<npy_intp> strides;
  for (std::size_t axis = 0; axis < given.ndim(); ++axis)
    strides.push_back(given.stride(axis) * static_cast<npy_intp>(given.itemsize()));
  return new_array(type, {given.shape_ptr(), given.ndim()}, const_cast<void*>(given.data()), holding(given),
                   strides.data());
}

Result<nb::object> to_array(nb::handle object, ElementType expected) {
  if (PyArray_Check(object.ptr())) return nb::borrow(object);
  if (nb::hasattr(object, "__dlpack__") && !nb::hasattr(object, "_tyke_value")) return from_dlpack(object);
  try {
    const nb::object dtype = expected != ElementType::undefined
                                 ? nb::borrow(reinterpret_cast<PyObject*>(descriptor_of(expected)))
                                 : nb::none();
    return nb::module_::import_("tyke._arrays").attr("as_array")(object, dtype);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_ValueError)) throw;
    return Status::with_long_message(Code::bad_argument, nb::str(error.value()).c_str());
  }
}

Result<Tensor> copy_strings(nb::handle objects, const Shape& shape) {
  TYKE_ASSIGN(Tensor tensor, Tensor::allocate(ElementType::string, shape));
  PyObject* const* item = static_cast<PyObject* const*>(PyArray_DATA(as_numpy(objects)));
  for (std::string& text : tensor.elements<std::string>()) {
    TYKE_ASSIGN(text, to_text(*item != nullptr ? *item : Py_None));
    ++item;
  }
  return tensor;
}

/// NumPy gives each of these elements a byte.
Result<Tensor> pack(const std::uint8_t* codes, ElementType type, const Shape& shape) {
  TYKE_ASSIGN(Tensor tensor, Tensor::allocate(type, shape));
  auto* const packed = static_cast<std::uint8_t*>(tensor.data());
  std::memset(packed, 0, tensor.byte_size());
  for (std::size_t i = 0, count = tensor.size(); i < count; ++i)
    detail::set_packed_code(bits_of(type), packed, i, codes[i]);
  return tensor;
}

nb::object to_array(const Tensor& tensor) {
  const bool packed = detail::packed_types.contains(tensor.type());
  if (!packed && tensor.type() != ElementType::string)
    return new_array(tensor.type(), tensor.shape(), tensor.view().data, holding(tensor.owner()));
  nb::object array = new_array(tensor.type(), tensor.shape());
  void* const data = PyArray_DATA(as_numpy(array));
  for (std::size_t i = 0, count = tensor.size(); i < count; ++i) {
    if (packed) {
      static_cast<std::uint8_t*>(data)[i] =
          detail::get_packed_code(bits_of(tensor.type()), static_cast<const std::uint8_t*>(tensor.data()), i);
    } else {
      PyObject*& item = static_cast<PyObject**>(data)[i];
      Py_XDECREF(
          std::exchange(item, to_str(static_cast<const std::string*>(tensor.data())[i]).release().ptr()));
    }
  }
  return array;
}

}  // namespace

void import_numpy() {
  if (_import_array() < 0) throw nb::python_error();
  nb::module_::import_("ml_dtypes");  // it teaches NumPy the narrow types' names
  const nb::object dtype = nb::module_::import_("numpy").attr("dtype");
  for (std::size_t code = 0; code < std::size(dtype_names); ++code)
    descriptors[code] = reinterpret_cast<PyArray_Descr*>(dtype(dtype_names[code]).release().ptr());
}

nb::list dtypes() {
  nb::list all;
  for (PyArray_Descr* descriptor : descriptors)
    all.append(nb::handle(reinterpret_cast<PyObject*>(descriptor)));
  return all;
}

Result<std::string> to_text(nb::handle object) {
  if (!nb::isinstance<nb::str>(object) && !nb::isinstance<nb::bytes>(object))
    return fail(Code::bad_argument, "expected str or bytes, but got {}", nb::inst_name(object).c_str());
  const auto bytes =
      nb::borrow<nb::bytes>(nb::isinstance<nb::bytes>(object)
                                ? nb::borrow(object)
                                : made(PyUnicode_AsEncodedString(object.ptr(), "utf-8", "surrogateescape")));
  return std::string(bytes.c_str(), bytes.size());
}

Result<Tensor> Borrower::tensor(nb::handle object, ElementType expected) {
  TYKE_ASSIGN(const nb::object given, to_array(object, expected));
  TYKE_ASSIGN(const ElementType type, element_type(given));
  TYKE_ASSIGN(const Shape shape, shape_of(given));
  // Only an array that is strided, misaligned or in the other byte order is copied.
  const nb::object dense =
      made(PyArray_FromArray(as_numpy(given), new_reference(descriptor_of(type)), NPY_ARRAY_CARRAY_RO));
  if (type == ElementType::string) return copy_strings(dense, shape);
  void* const data = PyArray_DATA(as_numpy(dense));
  if (detail::packed_types.contains(type)) return pack(static_cast<const std::uint8_t*>(data), type, shape);
  kept_.push_back(dense);
  return Tensor({type, shape, data});
}

Result<Tensor> Borrower::buffer(nb::handle object) {
  TYKE_ASSIGN(const nb::object array, to_array(object, ElementType::undefined));
  TYKE_ASSIGN(const ElementType type, element_type(array));
  if (!PyArray_ISCARRAY(as_numpy(array)) || type == ElementType::string ||
      detail::packed_types.contains(type))
    return fail(Code::bad_argument,
                "its buffer must be contiguous and writable, with numbers of 8 bits or more");
  return tensor(array);
}

Result<Value> Borrower::map(nb::handle object, ElementType key, ElementType element) {
  if (!nb::isinstance<nb::dict>(object))
    return fail(Code::bad_argument, "expected a dict, but got {}", nb::inst_name(object).c_str());
  TYKE_ASSIGN(Tensor keys, tensor(nb::borrow<nb::dict>(object).keys(), key));
  TYKE_ASSIGN(Tensor values, tensor(nb::borrow<nb::dict>(object).values(), element));
  if (keys.shape().rank() != 1 || values.shape().rank() != 1)
    return fail(Code::bad_argument, "the keys and values of a dict must be scalars");
  return Value::map(std::move(keys), std::move(values));
}

Result<Value> Borrower::sequence(nb::handle object, ValueType item) {
  if (!nb::isinstance<nb::list>(object) && !nb::isinstance<nb::tuple>(object))
    return fail(Code::bad_argument, "expected a list, but got {}", nb::inst_name(object).c_str());
  std::vector<Value> items;
  for (const nb::handle each : object) {
    TYKE_ASSIGN(items.emplace_back(), value(each, item));
  }
  const ElementType element = items.empty() ? item.element : items.front().element_type();
  return Value::sequence(element, std::move(items));
}

Result<Value> Borrower::value(nb::handle object, ValueType expected) {
  using enum Container;
  if (!PyArray_Check(object.ptr()) && nb::hasattr(object, "_tyke_value"))
    return value(kept_.emplace_back(object.attr("_tyke_value")), expected);
  if (object.is_none()) return Value();
  switch (expected.container) {
    case int64_map:
      return map(object, ElementType::int64, expected.element);
    case string_map:
      return map(object, ElementType::string, expected.element);
    case int64_map_sequence:
      return this->sequence(object, {expected.element, int64_map});
    case string_map_sequence:
      return this->sequence(object, {expected.element, string_map});
    case Container::sequence:
    case optional_sequence:
      return this->sequence(object, {expected.element});
    default:
      TYKE_ASSIGN(Tensor whole, this->tensor(object, expected.element));
      return Value(std::move(whole));
  }
}

nb::object to_object(const Value& value) {
  if (value.kind() == Value::Kind::tensor) return to_array(value.tensor());
  if (value.kind() == Value::Kind::sequence) {
    nb::list items;
    for (const Value& item : value.items()) items.append(to_object(item));
    return items;
  }
  if (value.kind() != Value::Kind::map) return nb::none();
  const nb::list keys(to_array(value.keys()).attr("tolist")());
  const nb::list values(to_array(value.values()).attr("tolist")());
  nb::dict entries;
  for (std::size_t i = 0; i < keys.size(); ++i) entries[keys[i]] = values[i];
  return entries;
}

}  // namespace tyke::python
