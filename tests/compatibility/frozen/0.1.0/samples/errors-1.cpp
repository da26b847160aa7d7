#include "tyke/tyke.hpp"

tyke::Result<tyke::Session> open_upload(std::string_view bytes) {
  constexpr std::size_t memory = 256 << 20;
  TYKE_ASSIGN(tyke::Model model, tyke::parse_model(bytes, {.max_bytes = memory}));
  return tyke::Session::create(std::move(model), tyke::builtin_kernels(),
                               {.limits = {.memory = memory, .time = std::chrono::seconds(10)}});
}
