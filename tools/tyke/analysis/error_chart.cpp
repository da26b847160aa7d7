#include <algorithm>
#include <cmath>

#include "../print.hpp"
#include "comparison.hpp"

namespace tyke::cli {

namespace chart {
namespace {

constexpr double left = 60, top = 40, width = 860, height = 300;
constexpr int least_power = -8, most_power = 1;

double y_of(double error) {
  const double power = std::clamp<double>(std::log10(error), least_power, most_power);
  return top + height * (most_power - power) / (most_power - least_power);
}

std::string xml_text(const std::string& text) {
  std::string result;
  for (const char c : printable(text))
    result += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  return result;
}

std::string level(double error, const std::string& label, const char* style) {
  const std::string y = fixed(y_of(error), 1);
  return detail::formatted(
             R"(<path d="M{} {}h{}" {}/><text x="{}" y="{}" dy="4" text-anchor="end">{}</text>)", left, y,
             width, style, left - 6, y, label) +
         '\n';
}

}  // namespace
}  // namespace chart

std::string error_chart_svg(const std::vector<ComparedValue>& values, double drift) {
  using namespace chart;
  std::string svg =
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 940 380" font-family="sans-serif" font-size="12">
<rect width="940" height="380" fill="white"/>
<text x="60" y="22" font-size="15">The largest difference over the largest value</text>
<text x="490" y="366" text-anchor="middle">inner values in the order of the graph; red ones are not finite, and the dashes mark drift</text>
)";
  for (int power = least_power; power <= most_power; ++power)
    svg += level(std::pow(10, power), rounded(std::pow(10, power)), R"(stroke="#ddd")");
  svg += level(drift, "", R"(stroke="#c60" stroke-dasharray="5 4")");
  std::string points;
  std::string dots;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto& [name, op, errors] = values[i];
    const std::string x =
        fixed(left + width * (static_cast<double>(i) + 0.5) / static_cast<double>(values.size()), 1);
    const std::string y = fixed(y_of(errors.relative), 1);
    points += detail::formatted("{},{} ", x, y);
    dots += detail::formatted(R"(<circle cx="{}" cy="{}" r="2.5" fill="{}"><title>{}: {}</title></circle>)",
                              x, y, errors.not_finite != 0 ? "#d00" : "#26a",
                              xml_text(detail::formatted("{} ({})", name, op)), rounded(errors.relative)) +
            '\n';
  }
  return svg + detail::formatted(R"(<polyline points="{}" fill="none" stroke="#9bd"/>)", points) + '\n' +
         dots + "</svg>\n";
}

}  // namespace tyke::cli
