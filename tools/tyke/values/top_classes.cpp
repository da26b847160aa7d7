#include <algorithm>
#include <cmath>
#include <numeric>

#include "../print.hpp"
#include "elements.hpp"
#include "errors.hpp"
#include "top_classes.hpp"

namespace tyke::cli {

namespace {

std::string key_text(const Tensor& keys, std::size_t index) {
  return keys.type() == ElementType::string ? keys.elements<std::string>()[index]
                                            : std::to_string(keys.elements<std::int64_t>()[index]);
}

}  // namespace

std::size_t scored_classes(const Value& output) {
  if (!detail::float_types.contains(output.element_type())) return 0;
  if (output.kind() == Value::Kind::tensor)
    return output.tensor().size() == 0 ? 0 : classes_of(output.tensor().shape());
  const bool has_maps = !output.items().empty() && output.items().front().kind() == Value::Kind::map;
  return has_maps ? output.items().front().keys().size() : 0;
}

void show_top_classes(const Value& output, std::size_t count, const std::vector<std::string>* labels) {
  constexpr std::size_t most_rows = 100;
  const bool has_maps = output.kind() == Value::Kind::sequence;
  const std::size_t classes = scored_classes(output);
  const std::size_t rows = has_maps ? output.items().size() : output.tensor().size() / classes;
  for (std::size_t row = 0; row < std::min(rows, most_rows); ++row) {
    const std::vector<double> scores =
        has_maps ? numbers_of(output.items()[row].values(), 0, output.items()[row].values().size())
                 : numbers_of(output.tensor(), row * classes, classes);
    std::vector<std::size_t> order(scores.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t i) { return std::isnan(scores[i]) ? -HUGE_VAL : scores[i]; });
    order.resize(std::min(count, order.size()));
    if (rows > 1) print("  row {}", row);
    for (const std::size_t best : order) {
      const std::string label = labels != nullptr && best < labels->size() ? (*labels)[best]
                                : has_maps ? key_text(output.items()[row].keys(), best)
                                           : "";
      print("{}  {}{}", padded(std::to_string(best), -8),
            padded(detail::formatted("{}", scores[best]), label.empty() ? 0 : 14), printable(label));
    }
  }
  if (rows > most_rows) print("  and {} more rows", rows - most_rows);
}

}  // namespace tyke::cli
