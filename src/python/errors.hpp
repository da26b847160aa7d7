#pragma once

#include <nanobind/nanobind.h>

#include <string_view>
#include <utility>

#include "tyke/core/message.hpp"

namespace tyke::python {

namespace nb = nanobind;

/// Names in a model need not be UTF-8, so other bytes become surrogates, as in Python's file names.
inline nb::str to_str(std::string_view text, const char* errors = "surrogateescape") {
  PyObject* const made = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), errors);
  if (made == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(made);
}

/// Raises the class of `tyke.errors` that has the failure's code.
[[noreturn]] inline void raise_error(const Status& failure) {
  const nb::object type =
      nb::module_::import_("tyke.errors").attr("_BY_CODE")[nb::int_(static_cast<int>(failure.code()))];
  PyErr_SetObject(type.ptr(), to_str(failure.message(), "backslashreplace").ptr());
  throw nb::python_error();
}

inline void check(const Status& status) {
  if (!status.ok()) raise_error(status);
}

template <class T>
T checked(Result<T> result) {
  check(result.status());
  return *std::move(result);
}

/// The same, with a message that starts as "input 'x': ".
template <class T>
T checked_for(const char* kind, std::string_view name, Result<T> result) {
  if (!result.ok()) raise_error(detail::within(detail::formatted("{} '{}'", kind, name), result.status()));
  return *std::move(result);
}

}  // namespace tyke::python
