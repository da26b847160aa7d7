"""The cells of the spec, and choices of types that cover them. A cell is one type on one type variable."""

import itertools
from collections import defaultdict

from onnx import defs

from generators.schemas import all_schemas
from harness import NARROW_FLOATS, PACKED_FLOATS, Type

from .generators import all_generators, call_with


def schemas_by_operator():
    """Every version of every operator, oldest first. Gradient is not an operator that a runtime can run."""
    found = defaultdict(list)
    for schema in sorted(defs.get_all_schemas_with_history(), key=lambda each: (each.name, each.since_version)):
        if schema.name != "Gradient":
            found[schema.name].append(schema)
    return dict(found)


def extra_schemas_by_operator():
    """The operators that onnx lacks and that have a generator. The others have tests of their own."""

    def formals(arguments):
        options = defs.OpSchema.FormalParameterOption
        return [
            defs.OpSchema.FormalParameter(
                each.name,
                each.variable,
                param_option=getattr(options, each.arity.removeprefix("mixed_").title()),
                is_homogeneous=each.arity != "mixed_variadic",
            )
            for each in arguments
        ]

    wanted = all_generators().keys() - schemas_by_operator().keys()
    return {
        each.name: [
            defs.OpSchema(
                each.name,
                each.domain,
                each.since,
                inputs=formals(each.inputs),
                outputs=formals(each.outputs),
                type_constraints=[(variable, types, "") for variable, types in each.variables.items()],
            )
        ]
        for each in all_schemas()
        if each.name in wanted
    }


def allowed_types(schema, only=None):
    """Each variable's types: the spec's, the narrow floats beside float, and the 6-bit floats beside the 4-bit one.

    `only` keeps some element types.
    """
    used = {formal.type_str for formal in (*schema.inputs, *schema.outputs)}
    allowed = {}
    for constraint in schema.type_constraints:
        if constraint.type_param_str in used:
            types = [Type.of(text) for text in sorted(constraint.allowed_type_strs)]
            floats = [each for each in types if each.name == "float" and "map" not in repr(each)]
            types += [each.with_element(name) for each in floats for name in NARROW_FLOATS]
            types += [each.with_element(name) for each in types if each.name == "float4e2m1" for name in PACKED_FLOATS]
            types = list(dict.fromkeys(types))
            allowed[constraint.type_param_str] = [each for each in types if only and each.name in only] or types
    return allowed


def required_cells(schema, generator, allowed):
    cells = [(variable, each) for variable, types in allowed.items() for each in types]
    if generator.unreachable is None:
        return cells
    known = {"op": schema.name, "version": schema.since_version}
    return [(v, t) for v, t in cells if not call_with(generator.unreachable, known | {"variable": v, "type": t})]


def type_choices(schema, generator, allowed):
    """A few valid choices, each a dict of a type for each variable, that hold every cell and every wanted pair."""
    known = {"op": schema.name, "version": schema.since_version}
    paired = [variable for variable in generator.pairs if variable in allowed]
    offering = defaultdict(list)  # for each goal, the choices that meet it, with all their goals
    for types in itertools.product(*allowed.values()):
        choice = dict(zip(allowed, types, strict=True))
        if len({choice[variable].name for variable in generator.same if variable in choice}) > 1:
            continue
        if generator.where and not call_with(generator.where, known | choice | {"types": choice}):
            continue
        goals = [tuple(choice[variable] for variable in paired)]
        goals += [f"{variable}={each}" for variable, each in choice.items()]
        for goal in goals:
            offering[goal].append((choice, goals))
    unmet, chosen = set(offering), []
    for goal, offers in offering.items():
        if goal in unmet:
            choice, goals = max(offers, key=lambda offer: (len(unmet.intersection(offer[1])), _plainness(offer[0])))
            unmet.difference_update(goals)
            chosen.append(choice)
    return chosen


def _plainness(choice):
    """Variables with nothing left to cover get the usual types, in which results are the most telling."""
    return sum(each.name in ("float", "int64") for each in choice.values())
