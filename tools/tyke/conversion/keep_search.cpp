// The graph is cut into stretches, and each is converted alone to see the noise that it makes. The noisiest
// are cut again. Then those with the most noise for their size are kept, as few as meet the aims.

#include <algorithm>
#include <bit>
#include <cmath>

#include "../progress.hpp"
#include "keep_search.hpp"

namespace tyke::cli {

namespace {

struct Stretch {
  std::size_t first;
  std::size_t last;
  double noise = 0;
  double weights = 0;  ///< Its share of them.
  double size = 0;     ///< That, and twice its share of the nodes.
};

class KeepSearch {
 public:
  KeepSearch(const std::vector<KeepableNode>& nodes, MeasureCost measure)
      : nodes_(nodes), measure_(measure), progress_("searching", most_trials + std::bit_width(most_trials)) {
    for (const KeepableNode& node : nodes) weight_bytes_ += static_cast<double>(node.weight_bytes);
  }

  Status cut_into_stretches() {
    const std::size_t count = std::min(first_stretches, nodes_.size());
    for (std::size_t i = 0; i < count; ++i)
      TYKE_TRY(add_stretch(i * nodes_.size() / count, (i + 1) * nodes_.size() / count));
    // Cutting gains most where a stretch is both noisy and large.
    const auto gain = [](const Stretch& each) {
      return each.last - each.first > 1 ? each.noise * std::sqrt(each.size) : 0;
    };
    for (std::size_t trials = count; trials + 2 <= most_trials; trials += 2) {
      const auto best = std::ranges::max_element(stretches_, {}, gain);
      if (best == stretches_.end() || gain(*best) == 0) break;
      const Stretch whole = *best;
      stretches_.erase(best);
      TYKE_TRY(add_stretch(whole.first, (whole.first + whole.last) / 2));
      TYKE_TRY(add_stretch((whole.first + whole.last) / 2, whole.last));
    }
    // Independent noises add as squares.
    std::ranges::stable_sort(stretches_, std::greater(),
                             [](const Stretch& each) { return each.noise * each.noise / each.size; });
    return {};
  }

  Result<std::vector<std::string>> fewest_that_meet(Aims aims) {
    constexpr double few_weights = 0.15;
    const std::size_t few_nodes = nodes_.size() / 3;
    std::size_t affordable = 0;
    std::size_t nodes = 0;
    for (double share = 0; affordable + 1 < stretches_.size(); ++affordable) {
      share += stretches_[affordable].weights;
      nodes += stretches_[affordable].last - stretches_[affordable].first;
      if (share > few_weights || nodes > few_nodes) break;
    }
    std::size_t least = 0;
    std::size_t meeting = stretches_.size();
    while (least < meeting) {
      const std::size_t middle = (least + meeting) / 2;
      TYKE_ASSIGN(const Cost cost, measure_(names_in(middle), true));
      if (cost.error <= (middle < affordable ? aims.wanted : aims.needed)) {
        meeting = middle;
      } else {
        least = middle + 1;
      }
      progress_.advance();
    }
    return names_in(meeting);
  }

 private:
  static constexpr std::size_t first_stretches = 16;
  static constexpr std::size_t most_trials = 160;

  Status add_stretch(std::size_t first, std::size_t last) {
    Stretch stretch{first, last};
    std::vector<std::string> others;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (i < first || i >= last) {
        others.push_back(nodes_[i].name);
      } else {
        stretch.weights += static_cast<double>(nodes_[i].weight_bytes) / weight_bytes_;
      }
    }
    TYKE_ASSIGN(const Cost cost, measure_(others, false));
    stretch.noise = cost.noise;
    stretch.size =
        stretch.weights + 2 * static_cast<double>(last - first) / static_cast<double>(nodes_.size());
    stretches_.push_back(stretch);
    progress_.advance();
    return {};
  }

  /// Of the first `count` stretches.
  std::vector<std::string> names_in(std::size_t count) const {
    std::vector<std::string> names;
    for (const Stretch& stretch : std::span(stretches_).first(count)) {
      for (std::size_t i = stretch.first; i < stretch.last; ++i) names.push_back(nodes_[i].name);
    }
    return names;
  }

  const std::vector<KeepableNode>& nodes_;
  MeasureCost measure_;
  Progress progress_;
  double weight_bytes_ = 1;
  std::vector<Stretch> stretches_;
};

}  // namespace

Result<std::vector<std::string>> find_nodes_to_keep(const std::vector<KeepableNode>& nodes, Aims aims,
                                                    MeasureCost measure) {
  KeepSearch search(nodes, measure);
  TYKE_TRY(search.cut_into_stretches());
  return search.fewest_that_meet(aims);
}

}  // namespace tyke::cli
