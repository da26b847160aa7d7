#pragma once

// NumPy arrays, lists and dicts to and from tyke's values. Every function needs the GIL.

#include <string>
#include <vector>

#include "errors.hpp"
#include "tyke/core/value.hpp"

namespace tyke::python {

/// Call once, before anything else here.
void import_numpy();

/// The dtypes, by ONNX's number of the element type.
nb::list dtypes();

/// The bytes of a str or bytes object.
Result<std::string> to_text(nb::handle object);

/// Makes values that borrow the memory of Python's objects, and keeps those alive.
class Borrower {
 public:
  /// An array keeps its type. Lists and Python's numbers take the expected one, if that is known.
  Result<Tensor> tensor(nb::handle object, ElementType expected = ElementType::undefined);
  Result<Value> value(nb::handle object, ValueType expected);

  /// An array that a result may be written to, which is never copied.
  Result<Tensor> buffer(nb::handle object);

 private:
  Result<Value> map(nb::handle object, ElementType key, ElementType element);
  Result<Value> sequence(nb::handle object, ValueType item);

  std::vector<nb::object> kept_;
};

/// An array, a list, a dict or None. Arrays of whole bytes take over the value's memory.
nb::object to_object(const Value& value);

}  // namespace tyke::python
