#pragma once

// Steps that go over the elements of tensors: formulas and copies.

#include <cstdint>
#include <string>
#include <vector>

#include "plan.hpp"
#include "tyke/core/chain_program.hpp"

namespace tyke::cli::compiler {

/// An operand as nested loops see it, with its step in elements for each.
struct Strided {
  Operand start;
  std::vector<std::int64_t> steps;
};

std::vector<std::int64_t> dense_steps(const Shape& shape);

/// The operand under loops over `shape`, to which it broadcasts.
Strided broadcast(const Operand& operand, const Shape& shape);

/// The name of a lambda of `x0`, `x1` and so on, whose body may call the first one's type `V`.
std::string declare_formula(PlanBuilder& builder, std::size_t operands, const std::string& body);

/// An operation of a chain on the C++ expressions `a` and `b`, which are names.
std::string spell_step(const detail::ChainStep& step, const std::string& a, const std::string& b);

/// The body of a formula that gives the code of `x`.
std::string spell_quantization(const std::string& x, float scale, float zero, ElementType type);

enum class Elements : std::uint8_t { as_floats, as_stored };

/// y = formula(operands...), where the body is that of `declare_formula`.
void emit_map(PlanBuilder& builder, const Shape& shape, const Strided& y, const std::string& body,
              const std::vector<Strided>& operands, Elements elements = Elements::as_floats);

/// The same for a dense result and operands that broadcast to it. The result may take an operand's memory.
void emit_map(PlanBuilder& builder, const Operand& y, const std::string& body,
              const std::vector<Operand>& operands, Elements elements = Elements::as_floats);

void emit_copy(PlanBuilder& builder, const Shape& shape, const Strided& y, const Strided& x);

/// Of any type, from an operand that broadcasts.
void emit_copy(PlanBuilder& builder, const Operand& y, const Operand& x);

/// The shape as the axes before `first`, those up to `last`, and the rest.
std::string spell_lines(const Shape& shape, std::size_t first, std::size_t last);

/// A statement that ends the run.
std::string spell_failure(std::string_view message);

}  // namespace tyke::cli::compiler
