#pragma once

#include <nanobind/nanobind.h>

namespace tyke::python {

void bind_session(nanobind::module_& module);
void bind_operators(nanobind::module_& module);

}  // namespace tyke::python
