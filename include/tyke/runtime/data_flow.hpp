#pragma once

// What follows from the slots that a program's steps read and write.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tyke/runtime/program.hpp"

namespace tyke::detail {

/// Finds the step at which each value ends, where its memory is freed or overwritten.
class LastReads {
 public:
  /// Fills in `last_reads` and `may_take` of every step.
  static void mark(Program& program) { LastReads(program).visit(program.routines.front(), {}); }

 private:
  explicit LastReads(Program& program)
      : program_(program), may_end_in_(program.initial.size()), reads_(program.initial.size()) {}

  /// `handed_over` are values from outside that nothing reads once the routine has run.
  void visit(Routine& routine, std::span<const Slot> handed_over) {
    for (const Slot slot : handed_over)
      may_end_in_[slot] = program_.initial[slot].has_value() ? nullptr : &routine;
    for (const Step& step : routine.steps) {
      for (const Slot slot : step.outputs) may_end_in_[slot] = &routine;
    }
    for (const Slot slot : routine.outputs) may_end_in_[slot] = nullptr;
    may_end_in_[omitted_slot] = nullptr;

    for (auto step = routine.steps.rbegin(); step != routine.steps.rend(); ++step) mark_step(*step, routine);
    for (const Step& step : routine.steps) {
      // A branch of If runs at most once, so a value that ends at the If can end inside it. Any other
      // subgraph may run again, and has only its own inputs to give up.
      const bool runs_once = step.node->is("If");
      for (const std::size_t index : step.subgraphs) {
        Routine& subgraph = program_.routines[index];
        visit(subgraph, runs_once ? step.last_reads : subgraph.inputs);
      }
    }
  }

  /// Steps come last to first, so the first that meets a value is where it ends.
  void mark_step(Step& step, const Routine& routine) {
    for (const auto* slots : {&step.inputs, &step.captures}) {
      for (const Slot slot : *slots) ++reads_[slot];
    }
    for (const Slot slot : step.inputs)
      step.may_take.push_back(may_end_in_[slot] == &routine && reads_[slot] == 1);
    for (const auto* slots : {&step.outputs, &step.inputs, &step.captures}) {
      for (const Slot slot : *slots) {
        reads_[slot] = 0;
        if (may_end_in_[slot] != &routine) continue;
        may_end_in_[slot] = nullptr;
        step.last_reads.push_back(slot);
      }
    }
  }

  Program& program_;
  std::vector<const Routine*> may_end_in_;  ///< By slot; null once its end is found.
  std::vector<std::uint32_t> reads_;        ///< By slot, within one step.
};

/// Sets `steady_condition` of each routine that has the form of a Loop's body, where the condition is input 1
/// and output 0.
inline void mark_steady_conditions(Program& program) {
  std::vector<const Routine*> varies_in(program.initial.size());
  for (Routine& body : std::span(program.routines).subspan(1)) {
    if (body.inputs.size() < 2 || body.outputs.empty()) continue;
    const auto varies = [&](Slot slot) { return slot != omitted_slot && varies_in[slot] == &body; };
    for (const Slot slot : body.inputs) varies_in[slot] = slot != body.inputs[1] ? &body : nullptr;
    for (const Step& step : body.steps) {
      if (step.deterministic && step.subgraphs.empty() && std::ranges::none_of(step.inputs, varies)) continue;
      for (const Slot slot : step.outputs) varies_in[slot] = &body;
    }
    body.steady_condition = !varies(body.outputs[0]);
  }
}

}  // namespace tyke::detail
