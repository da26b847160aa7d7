"""Puts a pattern in a subgraph or a function, where it reads its operands from outside."""

import numpy as np
from onnx import helper

from ..bounds import Bounded, rising
from ..builder import Value
from .common import set_aside

FUNCTION_DOMAIN = "local"


def _body(g, build):
    with g.inner_scope() as scope:
        result = build()
        return scope, result if result in scope.values else g.Identity(result)


def _if(g, taken, other):
    """Each branch is a scope and its result. The condition is a constant or an input."""
    condition = g.chance()
    branches = [g.subgraph(scope, [], [result]) for scope, result in ((taken, other) if condition else (other, taken))]
    given = g.pick(g.feed, g.constant)(np.array(condition))
    return g.add_node("If", [given], taken[1].bounded, then_branch=branches[0], else_branch=branches[1])


def reader_in_subgraph(g, x):
    return _if(g, _body(g, lambda: g.Neg(x)), _body(g, lambda: x))


def in_branch(g, x, pattern):
    """The branch that is not taken gives another shape."""
    set_aside(g, x if g.chance() else None)
    taken = _body(g, lambda: pattern(g, x))
    return _if(g, taken, _body(g, lambda: g.constant(g.ordinary(2, element=taken[1].type))))


def in_loop(g, x, pattern):
    """Each trip gives the same result, and the loop stacks them."""
    trips = g.pick(1, 2)
    counter, go = Value(g.name("trip"), Bounded.exactly(np.int64(0))), Value(g.name("go"), Bounded.exactly(np.True_))
    with g.inner_scope() as scope:
        again, result = g.Identity(go), g.Identity(pattern(g, x))
    stacked = rising(lambda v: np.stack([v] * trips), result.bounded)
    body = g.subgraph(scope, [counter, go], [again, result])
    return g.add_node("Loop", [g.constant(trips), g.constant(np.array(True))], stacked, body=body)


def in_function(g, x, pattern):
    scope, result = _body(g, lambda: pattern(g, x))
    made = {name for each in scope.nodes for name in each.output}
    arguments = sorted({name for each in scope.nodes for name in each.input if name} - made)
    name, opsets = g.name("Function"), [helper.make_opsetid("", g.opset)]
    g.functions.append(helper.make_function(FUNCTION_DOMAIN, name, arguments, [result.name], scope.nodes, opsets))
    return g.add_node(name, [Value(each, None) for each in arguments], result.bounded, domain=FUNCTION_DOMAIN)
