#include "tyke/registry/select.hpp"
#include "tyke/registry/support.hpp"

constexpr auto no_complex = tyke::Selection(tyke::Profile::full)
                                .without({tyke::ElementType::complex64, tyke::ElementType::complex128})
                                .without(tyke::OpName::Det);
using Kernels = tyke::Select<no_complex>;
static_assert(tyke::support(no_complex, {"", "Conv", 11, "T", tyke::ElementType::bfloat16}).built);
