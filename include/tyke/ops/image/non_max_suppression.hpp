#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "tyke/core/operator.hpp"
#include "tyke/core/stop_meter.hpp"
#include "tyke/ops/sort/order.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// For each image and class, picks boxes by falling score and skips those that overlap a picked one too much.
struct NonMaxSuppression {
  static constexpr OpId id{"NonMaxSuppression"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  bool center_point_box = false;  ///< A box is its centre and size, not two opposite corners.

  void attributes(AttributeReader& read) { read("center_point_box", center_point_box); }

  Status run(Context& context, In<float> boxes, In<float> scores, In<int64> most, In<float> iou_threshold,
             In<float> score_threshold) const {
    const Shape& shape = scores.shape();
    if (shape.rank() != 3 || boxes.shape() != Shape{shape[0], shape[2], 4}) {
      return invalid("boxes of shape {} do not fit scores of shape {}", boxes.shape(), shape);
    }
    if (std::max({most.size(), iou_threshold.size(), score_threshold.size()}) > 1) {
      return invalid("the number of boxes and the thresholds must be scalars");
    }
    const Limits limits{static_cast<std::size_t>(std::clamp<int64>(given(most).value_or(0), 0, shape[2])),
                        given(iou_threshold).value_or(0), given(score_threshold)};
    if (!(limits.iou >= 0 && limits.iou <= 1))
      return invalid("iou_threshold {} is not in [0, 1]", limits.iou);
    if (limits.boxes == 0 || scores.size() == 0) return context.allocate_output(0, {0, 3});

    const std::size_t count = shape.extent(2);
    const std::size_t classes = shape.extent(1);
    const std::size_t lists = shape.count(0, 2);
    TYKE_ASSIGN(auto* const candidates,
                context.scratch<detail::RankedElement>(count * context.concurrency()));
    TYKE_ASSIGN(Box* const kept, context.scratch<Box>(limits.boxes * context.concurrency()));
    TYKE_ASSIGN(int64* const picks, context.scratch<int64>(lists * limits.boxes));
    TYKE_ASSIGN(std::size_t* const picked, context.scratch<std::size_t>(lists));
    context.parallel_for(lists, 8 * count, [&](std::size_t begin, std::size_t end, std::size_t worker) {
      detail::StopMeter meter(context);
      for (std::size_t list = begin; list < end; ++list) {
        picked[list] = pick(meter, boxes.data() + list / classes * count * 4,
                            {scores.data() + list * count, count}, limits, candidates + worker * count,
                            kept + worker * limits.boxes, picks + list * limits.boxes);
      }
    });

    std::size_t total = 0;
    for (const std::size_t length : std::span(picked, lists)) total += length;
    TYKE_TRY(context.allocate_output(0, {static_cast<int64>(total), 3}));
    int64* selected = context.output<int64>(0).data();
    for (std::size_t list = 0; list < lists; ++list) {
      for (const int64 box : std::span(picks + list * limits.boxes, picked[list])) {
        *selected++ = static_cast<int64>(list / classes);
        *selected++ = static_cast<int64>(list % classes);
        *selected++ = box;
      }
    }
    return {};
  }

 private:
  struct Limits {
    std::size_t boxes;
    float iou;
    std::optional<float> score;
  };

  struct Box {
    float left, top, right, bottom;

    float area() const { return (right - left) * (bottom - top); }

    bool overlaps(const Box& other, float threshold) const {
      const Box shared{std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
                       std::min(bottom, other.bottom)};
      if (shared.right <= shared.left || shared.bottom <= shared.top) return false;
      return shared.area() / (area() + other.area() - shared.area()) > threshold;
    }
  };

  template <class T>
  static std::optional<T> given(In<T> scalar) {
    return scalar && scalar.size() == 1 ? std::optional(scalar[0]) : std::nullopt;
  }

  Box box_at(const float* n) const {
    if (center_point_box) return {n[0] - n[2] / 2, n[1] - n[3] / 2, n[0] + n[2] / 2, n[1] + n[3] / 2};
    return {std::min(n[1], n[3]), std::min(n[0], n[2]), std::max(n[1], n[3]), std::max(n[0], n[2])};
  }

  /// Picks for one image and class, and returns how many. `candidates` and `kept` are its working memory.
  std::size_t pick(detail::StopMeter& meter, const float* boxes, std::span<const float> scores,
                   const Limits& limits, detail::RankedElement* candidates, Box* kept, int64* picks) const {
    detail::RankedElement* end = candidates;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (!limits.score || scores[i] > *limits.score)
        *end++ = {detail::order_key(scores[i]), static_cast<int64>(i)};
    }
    std::sort(candidates, end);
    std::size_t count = 0;
    for (; candidates != end && count < limits.boxes && !meter.stops(count); ++candidates) {
      const Box box = box_at(boxes + 4 * candidates->index);
      if (std::any_of(kept, kept + count, [&](const Box& other) { return box.overlaps(other, limits.iou); }))
        continue;
      kept[count] = box;
      picks[count++] = candidates->index;
    }
    return count;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
