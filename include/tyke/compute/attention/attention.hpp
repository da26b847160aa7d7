#pragma once

// Scaled dot-product attention whose scores never leave the cache. A task takes some rows of queries through
// the keys a block at a time, and keeps for each row the running peak and total of its softmax. The query
// heads that share keys share a task. Tasks do not depend on the thread count, so neither do the results.

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>

#include "tyke/compute/attention/prefetch.hpp"
#include "tyke/compute/attention/problem.hpp"
#include "tyke/compute/attention/products.hpp"
#include "tyke/compute/reduce/softmax_row.hpp"

namespace tyke::detail::inline TYKE_ISA {

template <class Real>
class AttentionDriver {
 public:
  AttentionDriver(const AttentionProblem<Real>& problem, const MatrixFormat* key_format,
                  const MatrixFormat* value_format)
      : problem_(problem), key_format_(key_format), value_format_(value_format) {}

  [[gnu::noinline]] Status run(Context& context) {
    const Heads& queries = problem_.queries;
    const std::size_t written = problem_.output.size + (problem_.scores ? problem_.scores.size : 0);
    if (queries.batches == 0 || queries.heads == 0 || queries.length == 0 || written == 0) return {};
    group_ = queries.heads / problem_.keys.heads;
    const std::size_t rows = group_ * queries.length;
    task_rows_ = round_up(ceil_div(rows, ceil_div(rows, most_task_rows)), tile_rows);
    tasks_per_head_ = ceil_div(rows, task_rows_);
    block_keys_ = problem_.scores ? problem_.scores.size : std::min(problem_.keys.length, most_block_keys);

    const auto scope = context.scratch_scope();
    const std::size_t size = Workspace(*this, nullptr, nullptr).size;
    TYKE_ASSIGN(Real* const memory, context.scratch<Real>(size * context.concurrency()));
    TYKE_ASSIGN(Row* const states, context.scratch<Row>(task_rows_ * context.concurrency()));
    const std::size_t cost =
        (problem_.keys.length + 8) * (queries.size + problem_.values.size) * (1 + task_rows_ / 8);
    context.parallel_for_until_stopped(queries.batches * problem_.keys.heads * tasks_per_head_, cost,
                                       [&](std::size_t begin, std::size_t end, std::size_t worker) {
                                         const Workspace workspace(*this, memory + worker * size,
                                                                   states + worker * task_rows_);
                                         run_tasks(context, begin, end, workspace);
                                       });
    return {};
  }

 private:
  using Products = AttentionProducts<Real>;
  using V = RowStep<Real>;

  static constexpr std::size_t most_task_rows = 64 * tile_rows;
  static constexpr std::size_t most_block_keys = 256;
  static constexpr std::size_t chunk_rows = 4 * tile_rows;  // whose scores are held at once
  static constexpr std::size_t least_scores_to_prefetch = 4096;

  /// One query of one head.
  struct Row {
    std::size_t head;
    std::size_t query;
    /// It may see keys [first_key, end_key). In a task, no row has a lower bound than the row before it.
    std::size_t first_key;
    std::size_t end_key;
    Real peak;
    Real total;  ///< Of exp(score - peak).
  };

  struct Workspace {
    Workspace(const AttentionDriver& driver, Real* memory, Row* states) : rows(states) {
      const auto take = [&](std::size_t count, std::size_t width) {
        const PaddedRows<Real> part{memory != nullptr ? memory + size : nullptr,
                                    round_up(width, lanes<float>)};
        size += count * part.stride;
        return part;
      };
      const std::size_t key_size = driver.problem_.keys.size;
      const std::size_t value_size = driver.problem_.values.size;
      queries = take(driver.task_rows_, key_size);
      sums = take(driver.task_rows_, value_size);
      scores = take(std::min(chunk_rows, driver.task_rows_), driver.block_keys_);
      products = take(1, Products::workspace_size(driver.block_keys_, key_size, value_size)).data;
      if (driver.problem_.editor != nullptr) edits = take(1, driver.problem_.editor->workspace_size).data;
    }

    std::size_t size = 0;
    Row* rows;
    PaddedRows<Real> queries{};
    PaddedRows<Real> sums{};
    PaddedRows<Real> scores{};
    Real* products = nullptr;
    Real* edits = nullptr;
  };

  struct KeyRange {
    std::size_t first;
    std::size_t end;
  };

  /// Rows go through the heads of a group first, and then through the queries.
  struct Task {
    std::size_t batch;
    std::size_t key_head;
    std::size_t first_row;
    std::size_t rows;
  };

  using Prefetchers = std::array<RowPrefetcher, 4>;

  Task task_at(std::size_t index) const {
    const std::size_t head = index / tasks_per_head_;
    const std::size_t first_row = index % tasks_per_head_ * task_rows_;
    return {head / problem_.keys.heads, head % problem_.keys.heads, first_row,
            std::min(task_rows_, group_ * problem_.queries.length - first_row)};
  }

  void run_tasks(const Context& context, std::size_t begin, std::size_t end, const Workspace& space) const {
    for (std::size_t index = begin; index < end; ++index) {
      const Task task = task_at(index);
      start_rows(task, space);
      const KeyRange keys = needed_keys(space.rows, task.rows);
      for (std::size_t first = keys.first; first < keys.end; first += block_keys_) {
        const std::size_t last = std::min(first + block_keys_, keys.end);
        Prefetchers ahead{};
        if (task.rows * (last - first) >= least_scores_to_prefetch) {
          ahead = last != keys.end ? next_block(task, task, last)
                                   : next_task(task, task_at(std::min(index + 1, end - 1)));
        }
        if (!run_block(context, task, first, last - first, ahead, space)) return;
      }
      for (std::size_t i = 0; i < task.rows && problem_.output.size != 0; ++i) {
        Row& row = space.rows[i];
        if (!(row.total > 0) && problem_.undefined_rows == UndefinedRows::zero_weights) [[unlikely]] {
          weigh_by_zeros(task, row, space.sums[i], space.products);
        }
        store_normalized(problem_.output, task.batch, row, space.sums[i]);
      }
    }
  }

  Prefetchers next_block(const Task& now, const Task& next, std::size_t first) const {
    return {RowPrefetcher(problem_.keys, next.batch, next.key_head, first, block_keys_, now.rows),
            RowPrefetcher(problem_.values, next.batch, next.key_head, first, block_keys_, now.rows)};
  }

  Prefetchers next_task(const Task& now, const Task& next) const {
    Prefetchers ahead = next_block(now, next, 0);
    if (group_ == 1) {
      ahead[2] = {problem_.queries, next.batch, next.key_head, next.first_row, next.rows, now.rows};
      ahead[3] = {problem_.output, now.batch, now.key_head, now.first_row, now.rows, now.rows};
    }
    return ahead;
  }

  /// False if the run has stopped.
  bool run_block(const Context& context, const Task& task, std::size_t first, std::size_t count,
                 Prefetchers& ahead, const Workspace& space) const {
    const auto block = [&](const Heads& heads, const MatrixFormat* format) {
      return HeadBlock{heads.row(task.batch, task.key_head, first), heads.row_stride, heads.element_stride,
                       heads.size, format};
    };
    const Products products(block(problem_.keys, key_format_), block(problem_.values, value_format_), count,
                            task.rows, space.products);
    for (std::size_t top = 0; top < task.rows; top += chunk_rows) {
      if ((top != 0 || first != 0) && context.stopped()) return false;
      Row* const rows = space.rows + top;
      const std::size_t height = std::min(chunk_rows, task.rows - top);
      const KeyRange needed = needed_keys(rows, height);
      if (needed.end <= first || needed.first >= first + count) continue;
      const std::size_t width = std::min(count, needed.end - first);
      products.score(space.queries.from(top), height, width, space.scores);
      // In a loop of their own, the peaks of several rows are found at once.
      for (std::size_t i = 0; i < height; ++i) {
        adjust_scores(task.batch, rows[i], first, width, space.scores[i], space.edits);
        raise_peak(rows[i], space.scores[i], width, space.sums[top + i]);
      }
      for (std::size_t i = 0; i < height; ++i) {
        for (RowPrefetcher& prefetcher : ahead) prefetcher.step();
        exponentiate(rows[i], space.scores[i], width);
      }
      products.blend(space.scores, height, width, space.sums.from(top));
      if (!problem_.scores || problem_.stage != ScoreStage::normalized) continue;
      // When scores are wanted, one block holds all keys, so the totals are final.
      for (std::size_t i = 0; i < height; ++i)
        store_normalized(problem_.scores, task.batch, rows[i], space.scores[i]);
    }
    return true;
  }

  KeyRange needed_keys(const Row* rows, std::size_t count) const {
    return problem_.scores ? KeyRange{0, block_keys_} : KeyRange{rows[0].first_key, rows[count - 1].end_key};
  }

  void start_rows(const Task& task, const Workspace& space) const {
    const auto [batch, key_head, first_row, rows] = task;
    const Heads& queries = problem_.queries;
    const KeyExtent extent = problem_.extents != nullptr ? problem_.extents[batch] : problem_.extent;
    const std::size_t keys = std::min(extent.keys, problem_.keys.length);
    const Real factor = problem_.factor();
    const auto distance = [](std::uint64_t count) {
      return static_cast<std::int64_t>(std::min(count, std::uint64_t{1} << 60));
    };
    const std::int64_t window = distance(problem_.window);
    const std::int64_t ahead = problem_.causal ? 0 : distance(problem_.ahead);
    std::size_t member = first_row % group_;
    std::size_t query = first_row / group_;
    for (std::size_t i = 0; i < rows; ++i) {
      Row& row = space.rows[i] = {key_head * group_ + member, query, 0, keys, math::bottom<Real>, 0};
      const std::int64_t next = std::int64_t{extent.first_query} + static_cast<std::int64_t>(query) + 1;
      row.end_key = static_cast<std::size_t>(
          std::clamp<std::int64_t>(next + ahead, 0, static_cast<std::int64_t>(keys)));
      row.first_key = static_cast<std::size_t>(
          std::clamp<std::int64_t>(next - window, 0, static_cast<std::int64_t>(row.end_key)));
      if (problem_.sinks != nullptr)
        row.peak = problem_.sinks[row.head], row.total = row.peak > math::bottom<Real> ? 1 : 0;
      scale_row(queries.read(queries.row(batch, row.head, query), space.queries[i]), space.queries[i],
                queries.size, factor);
      if (++member == group_) member = 0, ++query;
    }
    std::fill_n(space.sums.data, rows * space.sums.stride, Real{0});
  }

  /// Caps and masks a row's scores of the keys from `first` on.
  void adjust_scores(std::size_t batch, const Row& row, std::size_t first, std::size_t count, Real* scores,
                     Real* workspace) const {
    report(ScoreStage::scaled, batch, row, scores);
    if (problem_.softcap > 0) cap_scores(scores, count);
    report(ScoreStage::capped, batch, row, scores);
    if (problem_.editor != nullptr)
      problem_.editor->edit({batch, row.head, row.query, first, count, scores}, workspace);

    const std::size_t low = std::clamp(row.first_key, first, first + count) - first;
    const std::size_t high = std::clamp(row.end_key, first, first + count) - first;
    for (const auto& [data, strides] : problem_.biases) {
      if (data == nullptr || low == high) continue;
      const Real* const terms = data + batch * strides[0] + row.head * strides[1] + row.query * strides[2];
      if (strides[3] != 0) {
        transform_row(
            scores + low, high - low, [](V a, V b) { return a + b; }, scores + low, terms + first + low);
      } else {
        for (std::size_t i = low; i < high; ++i) scores[i] += *terms;
      }
    }
    if (problem_.stage == ScoreStage::visible) [[unlikely]] {
      std::fill(scores, scores + low, Real{0});
      std::fill(scores + high, scores + count, Real{0});
      report(ScoreStage::visible, batch, row, scores);
    }
    const auto hide = [](Real* hidden, std::size_t length) {
      transform_row(hidden, length, [] { return V(math::bottom<Real>); });
    };
    if (low != 0) hide(scores, low);
    if (high != count) hide(scores + high, count - high);
    report(ScoreStage::masked, batch, row, scores);
  }

  [[gnu::noinline]] void cap_scores(Real* scores, std::size_t count) const {
    const auto cap = static_cast<Real>(problem_.softcap);
    transform_row(scores, count, [cap](V x) { return math::tanh(x / cap) * cap; }, scores);
  }

  /// Takes in the peak of these scores, and fades what came before if that is a new one.
  [[gnu::flatten]] void raise_peak(Row& row, const Real* scores, std::size_t count, Real* sums) const {
    const Real peak = std::max(row.peak, row_peak(scores, count));
    if (row.total != 0 && peak != row.peak) {
      const Real fade = math::exp_nonpositive(row.peak - peak);
      scale_row(sums, sums, problem_.values.size, fade);
      row.total *= fade;
    }
    row.peak = peak;
  }

  [[gnu::flatten]] static void exponentiate(Row& row, Real* scores, std::size_t count) {
    row.total += row_exponentials(scores, scores, count, row.peak != math::bottom<Real> ? row.peak : 0);
  }

  /// Stores a row's sums or weights over its total. `values` may be overwritten.
  void store_normalized(const Heads& target, std::size_t batch, const Row& row, Real* values) const {
    void* const stored = target.row(batch, row.head, row.query);
    Real* const result = target.draft(stored, values);
    if (row.total > 0 || !gives_zeros(batch, row)) [[likely]] {
      scale_row(values, result, target.size, 1 / row.total);
    } else {
      std::fill_n(result, target.size, Real{0});
    }
    target.write(result, stored);
  }

  /// For a row whose total is zero or NaN.
  [[gnu::noinline]] bool gives_zeros(std::size_t batch, const Row& row) const {
    if (row.first_key == row.end_key || problem_.undefined_rows == UndefinedRows::zero_weights) return true;
    if (problem_.undefined_rows == UndefinedRows::stay_nan) return false;
    // An infinite score plus a mask of minus infinity is NaN, so the total does not show every masked row.
    const auto& [data, strides] = problem_.biases[0];
    if (row.total == 0 || data == nullptr) return row.total == 0;
    const Real* const terms = data + batch * strides[0] + row.head * strides[1] + row.query * strides[2];
    for (std::size_t key = row.first_key; key < row.end_key; ++key) {
      if (terms[key * strides[3]] != math::bottom<Real>) return false;
    }
    return true;
  }

  /// Makes a row's sums those of zero weights: zeros, but NaN where a value is not finite. `buffer` has room
  /// for one row of narrow values.
  [[gnu::noinline]] void weigh_by_zeros(const Task& task, Row& row, Real* sums, Real* buffer) const {
    const Heads& values = problem_.values;
    if (row.total != 0) {  // with a total of 0, every weight was 0 already
      std::fill_n(sums, values.size, Real{0});
      for (std::size_t key = row.first_key; key < row.end_key; ++key) {
        const Real* const value = values.read(values.row(task.batch, task.key_head, key), buffer);
        for (std::size_t i = 0; i < values.size; ++i) sums[i] += 0 * value[i];
      }
    }
    row.total = 1;
  }

  void report(ScoreStage stage, std::size_t batch, const Row& row, const Real* scores) const {
    if (problem_.scores && problem_.stage == stage) [[unlikely]] {
      problem_.scores.write(scores, problem_.scores.row(batch, row.head, row.query));
    }
  }

  const AttentionProblem<Real>& problem_;
  const MatrixFormat* key_format_;
  const MatrixFormat* value_format_;
  std::size_t group_ = 0;
  std::size_t task_rows_ = 0;
  std::size_t tasks_per_head_ = 0;
  std::size_t block_keys_ = 0;
};

/// Solves the problem in a `blockwise` kernel on T. Its shapes must pass `AttentionShapes::check`.
template <class T>
Status attend(Context& context, const AttentionProblem<Compute<T>>& problem) {
  const auto format = []([[maybe_unused]] const Heads& heads) -> const MatrixFormat* {
    if constexpr (std::is_same_v<T, double>) {
      return nullptr;
    } else {
      return heads.codec != nullptr ? matrix_format_for<T>(heads.type) : &matrix_format<float>;
    }
  };
  return AttentionDriver<Compute<T>>(problem, format(problem.keys), format(problem.values)).run(context);
}

}  // namespace tyke::detail::inline TYKE_ISA
