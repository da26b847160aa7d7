#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "../numbers.hpp"
#include "files.hpp"
#include "images.hpp"
#include "shape_pins.hpp"
#include "text_lists.hpp"
#include "tyke/compute/convert/convert.hpp"
#include "tyke/platform/input_file.hpp"
#include "tyke/registry/builtin.hpp"
#include "tyke/runtime/session.hpp"

namespace tyke::cli {

namespace {

/// Runs one operator. An empty `Tensor()` is an omitted input.
Result<Tensor> apply_operator(std::string_view op, const std::vector<Tensor>& operands,
                              std::vector<Attribute> attributes) {
  constexpr int opset_with_images = 20;
  Model model;
  model.import_opset({}, opset_with_images);
  std::vector<NodeArg*> inputs;
  for (const Tensor& operand : operands) {
    const bool is_given = operand.type() != ElementType::undefined;
    inputs.push_back(is_given ? &model.graph.set_initializer(model.graph.new_arg("x"), operand) : nullptr);
  }
  model.graph.add_node(op, inputs, std::vector{&model.graph.add_output("y")}).attributes =
      std::move(attributes);
  TYKE_ASSIGN(const Session session, Session::create(std::move(model), builtin_kernels(),
                                                     {.threads = 1, .passes = PassSet::none()}));
  TYKE_ASSIGN(const std::vector<Value> results, session.run({}));
  return results.front().tensor();
}

/// [height, width, channels] in float. With `crop` the proportions are kept, and the centre is taken.
Result<Tensor> resized_image(const Tensor& pixels, std::int64_t height, std::int64_t width, bool crop) {
  const std::vector<std::int64_t> axes{0, 1};
  TYKE_ASSIGN(const Tensor sizes, Tensor::from<std::int64_t>({2}, {height, width}));
  TYKE_ASSIGN(const Tensor floats, apply_operator("Cast", {pixels}, {{"to", ElementType::float32}}));
  TYKE_ASSIGN(
      const Tensor scaled,
      apply_operator("Resize", {floats, {}, {}, sizes},
                     {{"mode", std::string_view("linear")},
                      {"antialias", 1},
                      {"exclude_outside", 1},
                      {"axes", axes},
                      {"keep_aspect_ratio_policy", std::string_view(crop ? "not_smaller" : "stretch")}}));
  return crop ? apply_operator("CenterCropPad", {scaled, sizes}, {{"axes", axes}}) : scaled;
}

Result<std::vector<float>> numbers_by_channel(const char* flag, const std::string& text,
                                              std::size_t channels) {
  std::vector<float> numbers;
  for (const std::string& cell : cells_of(text))
    numbers.push_back(static_cast<float>(parse_number<double>(cell).value_or(NAN)));
  if (numbers.size() == 1) numbers.resize(channels, numbers.front());
  if (numbers.size() == channels &&
      std::ranges::all_of(numbers, [](float each) { return std::isfinite(each); }))
    return numbers;
  return detail::fail_long(Code::bad_argument,
                           "{} takes one number such as 0.5, or one for each of the {} channels, not '{}'",
                           flag, channels, text);
}

}  // namespace

bool is_image_file(const std::string& path) {
  constexpr std::array extensions{".png",  ".jpg", ".jpeg", ".bmp", ".webp", ".tif",
                                  ".tiff", ".jp2", ".ppm",  ".pgm", ".pnm"};
  return std::ranges::count(extensions, extension_of(path)) != 0;
}

void ImageFlags::declare(Flags& flags) {
  flags.add("--image-size", "HxW", size_,
            "The height and width to scale images to (default: the input's, or else the image's)");
  flags.add("--crop", crop_, "Keep an image's proportions, and take its centre");
  flags.add("--layout", "ORDER", layout_, "nchw or nhwc (default: as the input's shape suggests)");
  flags.add("--bgr", bgr_, "Give the channels as blue, green, red");
  flags.add("--pixel-max", "N", pixel_max_,
            "The value of white (default 1, or 255 for an input of integers)");
  flags.add("--mean", "LIST", mean_, "Subtract this from pixels: one number, or one for each channel");
  flags.add("--std", "LIST", deviation_, "Then divide them by this");
}

/// An extent of -1 is the image's own.
struct ImageFlags::Form {
  bool has_batch = true;
  bool channels_last = false;
  std::int64_t channels = 3;
  std::int64_t height = -1;
  std::int64_t width = -1;
};

Result<ImageFlags::Form> ImageFlags::form_for(const NodeArg& input) const {
  const SymbolicShape declared = input.shape() != nullptr ? *input.shape() : SymbolicShape(4);
  if (declared.size() != 3 && declared.size() != 4)
    return detail::fail_long(Code::bad_argument, "an image has 3 or 4 axes, but the input is {}",
                             to_string(input.type()));
  const std::span axes = std::span(declared).last(3);
  const auto counts_channels = [](const Dimension& axis) { return axis.extent() == 1 || axis.extent() == 3; };
  if (!layout_.empty() && layout_ != "nchw" && layout_ != "nhwc" && layout_ != "NCHW" && layout_ != "NHWC")
    return detail::fail_long(Code::bad_argument, "--layout is nchw or nhwc, not '{}'", layout_);
  if (layout_.empty() && counts_channels(axes[0]) == counts_channels(axes[2])) {
    return detail::fail_long(Code::bad_argument,
                             "{} does not show where an image's channels go; give --layout nchw or nhwc",
                             to_string(input.type()));
  }
  Form form{.has_batch = declared.size() == 4};
  form.channels_last = layout_.empty() ? counts_channels(axes[2]) : layout_ == "nhwc" || layout_ == "NHWC";
  form.channels = axes[form.channels_last ? 2 : 0].extent() == 1 ? 1 : 3;
  form.height = axes[form.channels_last ? 0 : 1].extent();
  form.width = axes[form.channels_last ? 1 : 2].extent();
  if (size_.empty()) return form;
  const std::vector<std::int64_t> size = parse_extents(size_).value_or(std::vector<std::int64_t>());
  if (size.empty() || size.size() > 2 || size.front() == 0 || size.back() == 0)
    return detail::fail_long(
        Code::bad_argument, "--image-size takes 224, or a height and a width as in 480x640, not '{}'", size_);
  form.height = size.front();
  form.width = size.back();
  return form;
}

Result<Tensor> ImageFlags::read(const std::string& path, const NodeArg& input) const {
  TYKE_ASSIGN(const auto file, detail::InputFile::open(path));
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(file->bytes().data()), file->bytes().size());
  TYKE_ASSIGN(Tensor encoded, Tensor::from({std::ssize(bytes)}, bytes));
  const ElementType type = input.type().element;
  if (type == ElementType::uint8 && input.shape() != nullptr && input.shape()->size() == 1) return encoded;
  const bool is_float = detail::float_types.contains(type);
  if (!is_float && !detail::signed_integers.contains(type) && !detail::unsigned_integers.contains(type))
    return detail::fail_long(Code::bad_argument, "an image cannot be {}", to_string(input.type()));

  TYKE_ASSIGN(const Form form, form_for(input));
  const auto channels = static_cast<std::size_t>(form.channels);
  TYKE_ASSIGN(const std::vector<float> mean, numbers_by_channel("--mean", mean_, channels));
  TYKE_ASSIGN(const std::vector<float> deviation, numbers_by_channel("--std", deviation_, channels));
  if (std::ranges::count(deviation, 0) != 0 || !(pixel_max_ >= 0 && std::isfinite(pixel_max_)))
    return fail(Code::bad_argument, "--std must not be 0, and --pixel-max must be positive");
  const std::string_view format = channels == 1 ? "Grayscale" : bgr_ ? "BGR" : "RGB";
  TYKE_ASSIGN(const Tensor decoded, apply_operator("ImageDecoder", {encoded}, {{"pixel_format", format}}));
  if (decoded.size() == 0)
    return detail::fail_long(Code::bad_argument, "'{}' is damaged, or is no image", path);
  const std::int64_t height = form.height >= 0 ? form.height : decoded.shape()[0];
  const std::int64_t width = form.width >= 0 ? form.width : decoded.shape()[1];
  TYKE_ASSIGN(const Tensor image, resized_image(decoded, height, width, crop_));

  const auto white = static_cast<float>(pixel_max_ != 0 ? pixel_max_ : is_float ? 1 : 255);
  const std::span<const float> pixels = image.elements<float>();
  std::vector<float> arranged(pixels.size());
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const std::size_t channel = i % channels;
    const float number = (pixels[i] * white / 255 - mean[channel]) / deviation[channel];
    arranged[form.channels_last ? i : channel * (pixels.size() / channels) + i / channels] =
        is_float ? number : std::round(number);
  }
  Shape shape = form.has_batch ? Shape{1} : Shape{};
  for (const std::int64_t extent :
       form.channels_last ? Shape{height, width, form.channels} : Shape{form.channels, height, width})
    shape.push_back(extent);
  TYKE_ASSIGN(Tensor result, Tensor::allocate(type, shape));
  detail::convert(ElementType::float32, arranged.data(), 0, type, result.data(), 0, arranged.size());
  return result;
}

}  // namespace tyke::cli
