"""Short ways to build ONNX models."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from .types import Type, Typed, plain, type_of

NEWEST_OPSETS = {"": onnx.defs.onnx_opset_version(), "ai.onnx.ml": onnx.defs.onnx_ml_opset_version()}


def node(op, inputs, outputs, /, domain="", **attributes):
    """Names are lists, or text separated by commas; an empty name is an omitted input or output.

    An attribute that is None is left out, an array becomes a tensor, and an empty list a list of integers.
    """
    proto = onnx.NodeProto(op_type=op, input=_names(inputs), output=_names(outputs), domain=domain)
    for name, value in attributes.items():
        if isinstance(value, np.ndarray):
            value = numpy_helper.from_array(value)
        if isinstance(value, list | tuple) and not value:
            proto.attribute.add(name=name, type=onnx.AttributeProto.INTS)
        elif value is not None:
            proto.attribute.append(helper.make_attribute(name, value))
    return proto


def graph(nodes, inputs, outputs, constants=None, name="graph"):
    """`inputs` and `outputs` map each name to an example value (type and shape), a type (any shape) or None.

    Names alone, as for `node`, declare no types. `constants` maps names to initializers.
    """
    initializers = [numpy_helper.from_array(np.asarray(plain(v)), key) for key, v in (constants or {}).items()]
    return helper.make_graph(nodes, name, _declare(inputs), _declare(outputs), initializers)


def model(nodes, inputs, outputs, constants=None, opset=None, functions=()):
    """As `graph`. `opset` is the default domain's version, or maps domains to versions; the default is the newest."""
    domains = {"", *(each.domain for each in nodes), *(function.domain for function in functions)} - {"ai.onnx"}
    opsets = {domain: NEWEST_OPSETS.get(domain, 1) for domain in sorted(domains)}
    if opset is not None:
        opsets |= opset if isinstance(opset, dict) else {"": opset}
    return onnx.ModelProto(
        ir_version=onnx.IR_VERSION,
        opset_import=[helper.make_opsetid(domain, version) for domain, version in opsets.items()],
        graph=graph(nodes, inputs, outputs, constants),
        functions=functions,
    )


def node_model(op, inputs, /, opset=None, domain="", outputs=1, constants=(), **attributes):
    """A model of one node, and the values to feed it.

    None in `inputs` is an omitted input, and those at the positions in `constants` become initializers. `outputs`
    is a count, or has for each output its type, True (type not declared) or None (omitted). `opset` is `domain`'s.
    """
    outputs = [True] * outputs if isinstance(outputs, int) else outputs
    input_names = ["" if value is None else f"x{i}" for i, value in enumerate(inputs)]
    output_names = [f"y{i}" if output else "" for i, output in enumerate(outputs)]
    fed, fixed = {}, {}
    for i, name in enumerate(input_names):
        if name:
            (fixed if i in constants else fed)[name] = inputs[i]
    declared = {name: None if out is True else out for name, out in zip(output_names, outputs, strict=True) if name}
    only = node(op, input_names, output_names, domain=domain, **attributes)
    return model([only], fed, declared, fixed, opset and {domain: opset}), list(fed.values())


def fed_inputs(proto):
    """The graph inputs that have no initializer."""
    constant = {tensor.name for tensor in proto.graph.initializer}
    constant |= {sparse.values.name for sparse in proto.graph.sparse_initializer}
    return [declared for declared in proto.graph.input if declared.name not in constant]


def named_inputs(proto, inputs):
    """Inputs given by name or in order, as a dict in the graph's order."""
    names = [declared.name for declared in fed_inputs(proto)]
    values = [inputs[name] for name in names] if isinstance(inputs, dict) else inputs
    return dict(zip(names, map(plain, values), strict=True))


def operators_of(proto):
    """The names of the operators in a model, its subgraphs and its functions."""

    def walk(nodes):
        for each in nodes:
            yield each.op_type
            for attribute in each.attribute:
                for body in (attribute.g, *attribute.graphs):
                    yield from walk(body.node)

    nodes = [each for owner in (proto.graph, *proto.functions) for each in owner.node]
    return set(walk(nodes)) - {function.name for function in proto.functions}


def _names(names):
    return (names.split(",") if names else []) if isinstance(names, str) else list(names)


def _declare(values):
    values = values if isinstance(values, dict) else dict.fromkeys(_names(values))
    return [onnx.ValueInfoProto(name=name, type=_type_proto(what)) for name, what in values.items()]


def _type_proto(what):
    if what is None or isinstance(what, onnx.TypeProto):
        return what
    if isinstance(what, Type | str | np.dtype | type):
        return Type.of(what).to_proto()
    declared = type_of(what)
    value = what.value if isinstance(what, Typed) else what
    return declared.to_proto(np.shape(value) if declared.kind == "tensor" else None)
