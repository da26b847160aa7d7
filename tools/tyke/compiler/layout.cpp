#include <algorithm>
#include <map>
#include <set>

#include "arena.hpp"
#include "layout.hpp"

namespace tyke::cli::compiler {
namespace {

bool needs_place(const Buffer& buffer) {
  return buffer.home == Buffer::Home::arena && buffer.bytes != 0 && buffer.first_step != SIZE_MAX;
}

std::size_t room_for(const Buffer& buffer) {
  return detail::round_up(buffer.bytes, detail::buffer_alignment);
}

/// A buffer that is used both inside a loop and outside it lives through every trip.
void extend_over_loops(Plan& plan) {
  for (const auto& [first, last] : plan.loops) {
    for (Buffer& buffer : plan.buffers) {
      const bool is_inside = buffer.first_step >= first && buffer.last_step <= last;
      if (is_inside || buffer.first_step > last || buffer.last_step < first) continue;
      buffer.first_step = std::min(buffer.first_step, first);
      buffer.last_step = std::max(buffer.last_step, last);
    }
  }
}

/// For each buffer, the one whose memory it has. That one's life grows to cover both.
std::vector<Buffer*> share_in_place(Plan& plan) {
  std::vector<Buffer*> owners;
  std::vector<Buffer*> by_start;
  for (Buffer& buffer : plan.buffers) by_start.push_back(owners.emplace_back(&buffer));
  std::ranges::stable_sort(by_start, {}, &Buffer::first_step);
  for (Buffer* buffer : by_start) {
    for (const std::size_t candidate : buffer->may_replace) {
      Buffer& owner = *owners[candidate];
      if (!needs_place(*buffer) || !needs_place(owner) || owner.last_step != buffer->first_step ||
          owner.first_step >= buffer->first_step)
        continue;
      owner.last_step = buffer->last_step;
      owners[static_cast<std::size_t>(buffer - plan.buffers.data())] = &owner;
      break;
    }
  }
  return owners;
}

/// Gives each in turn the lowest gap that those still in use leave. Returns the size of the arena.
std::size_t place_by_start(std::vector<Buffer*> buffers) {
  std::ranges::stable_sort(buffers, {}, &Buffer::first_step);
  Arena arena;
  std::multimap<std::size_t, const Buffer*> live;  // by last step
  for (Buffer* buffer : buffers) {
    for (auto other = live.begin(); other != live.end() && other->first < buffer->first_step;
         other = live.erase(other))
      arena.give_back(other->second->place, room_for(*other->second));
    buffer->place = arena.take(room_for(*buffer));
    live.emplace(buffer->last_step, buffer);
  }
  return arena.peak();
}

/// The largest first, which usually leaves fewer gaps, but takes quadratic time.
std::size_t place_by_size(std::vector<Buffer*> buffers) {
  std::ranges::stable_sort(buffers, std::greater(), &Buffer::bytes);
  std::multimap<std::size_t, const Buffer*> placed;
  std::size_t peak = 0;
  for (Buffer* buffer : buffers) {
    buffer->place = 0;
    for (const auto& [place, other] : placed) {
      if (place >= buffer->place + buffer->bytes) break;
      if (other->first_step <= buffer->last_step && buffer->first_step <= other->last_step)
        buffer->place = std::max(buffer->place, place + room_for(*other));
    }
    placed.emplace(buffer->place, buffer);
    peak = std::max(peak, buffer->place + room_for(*buffer));
  }
  return peak;
}

void note_live_ends(Plan& plan, const std::vector<Buffer*>& buffers) {
  std::vector<std::vector<std::size_t>> starting(plan.steps.size() + 1);
  std::vector<std::vector<std::size_t>> ending(plan.steps.size() + 1);
  for (const Buffer* buffer : buffers) {
    starting[buffer->first_step].push_back(buffer->place + room_for(*buffer));
    ending[buffer->last_step].push_back(buffer->place + room_for(*buffer));
  }
  std::multiset<std::size_t> ends{0};
  for (std::size_t step = 0; step < plan.steps.size(); ++step) {
    ends.insert(starting[step].begin(), starting[step].end());
    plan.steps[step].live_end = *ends.rbegin();
    for (const std::size_t end : ending[step]) ends.erase(ends.find(end));
  }
}

}  // namespace

void lay_out_arena(Plan& plan) {
  constexpr std::size_t most_to_place_by_size = 2000;
  extend_over_loops(plan);
  const std::vector<Buffer*> owners = share_in_place(plan);
  std::vector<Buffer*> placed;
  for (std::size_t i = 0; i < owners.size(); ++i) {
    if (owners[i] == &plan.buffers[i] && needs_place(*owners[i])) placed.push_back(owners[i]);
  }
  const std::size_t by_start = place_by_start(placed);
  if (placed.size() <= most_to_place_by_size && place_by_size(placed) > by_start) place_by_start(placed);
  for (std::size_t i = 0; i < owners.size(); ++i) plan.buffers[i].place = owners[i]->place;
  note_live_ends(plan, placed);
}

}  // namespace tyke::cli::compiler
