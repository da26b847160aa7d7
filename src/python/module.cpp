// `tyke._core`. _core.pyi describes it, and the package around it is what users see.

#include <string>
#include <vector>

#include "arrays.hpp"
#include "bindings.hpp"
#include "drop_in/settings.hpp"
#include "program.hpp"
#include "stopping.hpp"

namespace tyke::python {
namespace {

int run_program(const nb::list& arguments) {
  std::vector<std::string> texts;
  for (const nb::handle argument : arguments) texts.push_back(checked(to_text(argument)));
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  return cli::run_program(static_cast<int>(pointers.size()), pointers.data());
}

void bind_module(nb::module_& module) {
  nb::set_leak_warnings(false);  // sessions in a host's globals are no leak
  import_numpy();
  const nb::object main_thread = nb::module_::import_("threading").attr("main_thread")();
  InterruptWatch::note_main_thread(nb::cast<unsigned long>(main_thread.attr("ident")));
  module.attr("VERSION") = cli::version;
  module.attr("FOLLOWED_VERSION") = drop_in::followed_version;
  module.attr("DTYPES") = dtypes();
  module.def("run_program", run_program);
  bind_session(module);
  bind_operators(module);
}

}  // namespace
}  // namespace tyke::python

NB_MODULE(_core, module) { tyke::python::bind_module(module); }
