// Classifies digits with one small network in four float types, then asks for a type that was left out.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "kernels.hpp"
#include "tyke/graph/convert_floats.hpp"
#include "tyke/io/load_model.hpp"
#include "tyke/runtime/session.hpp"

namespace {

using namespace tyke;

constexpr char network[] =
#include "digits.inc"
    ;

// Pictures of 8 by 8 pixels, side by side.
constexpr std::size_t side = 8;
constexpr std::string_view shades = " .+#";
constexpr std::array<std::string_view, side> pictures{
    "  .##.    .###.     +##+       #+     ####+    +###+    +##+  ",
    "  #++#.   .#.#+    .+ +#      +#.     #+.      ...#+   .#..#. ",
    " .#  +#      #+      .#+     .#+ .   .##+.       .#.   .#++#  ",
    " .#  .#     .#.      +#+     #+ +#   .#++#     +####    +##.  ",
    " .#  .#     ##        .#+   +#++##       #.    .+#+.    #+##  ",
    " .#  +#    +#.         .#   .++##.       #.     +#     .# .#. ",
    "  #++#.    ##+++    +..##      #+     +.+#      #+     .#.+#. ",
    "  .##.     +####.   +###.     .#.     +##.     .#       +##+  ",
};
constexpr std::size_t stride = 9;

Result<Session> session_in(ElementType type) {
  TYKE_ASSIGN(Model model, parse_model({network, sizeof network - 1}));
  if (type != ElementType::float32)
    TYKE_TRY(convert_floats(model, {.to = type, .keep_io_types = true}).status());
  return Session::create(std::move(model), demo_kernels(), {.threads = 1});
}

Status classify(const Session& session, std::size_t left) {
  std::array<float, side * side> pixels{};
  for (std::size_t index = 0; index < pixels.size(); ++index) {
    pixels[index] = static_cast<float>(shades.find(pictures[index / side][left + index % side])) / 3;
  }
  TYKE_ASSIGN(const Tensor image, Tensor::borrow<float>({1, 1, side, side}, pixels));
  TYKE_ASSIGN(const auto outputs, session.run({image}));
  const std::span<const float> probabilities = outputs[0].tensor().elements<float>();
  const auto best = std::ranges::max_element(probabilities);
  std::printf(" %td %5.1f%%", best - probabilities.begin(), 100.0 * *best);
  return {};
}

Status classify_all(ElementType type) {
  TYKE_ASSIGN(const Session session, session_in(type));
  std::printf("%-14s", std::string(name_of(type)).c_str());
  for (std::size_t left = 0; left < pictures[0].size(); left += stride) TYKE_TRY(classify(session, left));
  std::puts("");
  return {};
}

void show(const Status& failure) {
  std::printf("%s: %s\n", std::string(name_of(failure.code())).c_str(),
              std::string(failure.message()).c_str());
}

}  // namespace

int main() {
  for (const std::string_view row : pictures) std::printf("%15s%s\n", "", std::string(row).c_str());
  std::puts("");
  for (const ElementType type :
       {ElementType::float32, ElementType::float16, ElementType::bfloat16, ElementType::float8e4m3fn}) {
    if (const Status status = classify_all(type); !status.ok()) {
      show(status);
      return 1;
    }
  }
  std::puts("\nThis program was built without double, so the same network in double is refused:\n");
  const Status refusal = classify_all(ElementType::float64);
  show(refusal);
  return refusal.code() == Code::not_built ? 0 : 1;
}
