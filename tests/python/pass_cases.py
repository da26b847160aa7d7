"""Small models for the passes, each with the operators that must be left of it."""

import math

import numpy as np

from harness import graph, model, node

CASES = {}


class Net:
    """Builds a model: `net.Add(x, 1.0)` adds a node and gives its output's name. A number or array is a constant."""

    def __init__(self, opset=17, dtype=np.float32, seed=0):
        self.opset, self.dtype = opset, dtype
        self.nodes, self.inputs, self.constants, self.axes = [], {}, {}, {}
        self.random = np.random.default_rng(seed)

    def weights(self, *shape, low=-1):
        return self.random.uniform(low, 1, shape).astype(self.dtype)

    def input(self, *shape):
        """An axis ("batch", 2) is declared by its name, and fed with that extent."""
        name = f"x{len(self.inputs)}"
        self.inputs[name] = self.weights(*(axis[1] if isinstance(axis, tuple) else axis for axis in shape))
        self.axes[name] = shape
        return name

    def constant(self, value):
        name = f"c{len(self.constants)}"
        array = np.asarray(value)
        self.constants[name] = array.astype(self.dtype) if isinstance(value, float) else array
        return name

    def __getattr__(self, op):
        def add(*inputs, **attributes):
            names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
            self.nodes.append(node(op, names, [f"v{len(self.nodes)}"], **attributes))
            return self.nodes[-1].output[0]

        return add

    def model(self, outputs):
        proto = model(
            self.nodes, self.inputs, [outputs] if isinstance(outputs, str) else outputs, self.constants, self.opset
        )
        proto.ir_version = 10
        for declared in proto.graph.input:
            for dimension, axis in zip(declared.type.tensor_type.shape.dim, self.axes[declared.name], strict=True):
                if isinstance(axis, tuple):
                    dimension.dim_param = axis[0]
        return proto


def case(left, variants=(None,), **settings):
    """Registers a builder, once for each variant. `left` is the operators that remain, in any order."""

    def register(build):
        for variant in variants:
            arguments = () if variant is None else (variant,)
            CASES["-".join([build.__name__, *map(str, arguments)])] = (
                lambda net, a=arguments: build(net, *a),
                left,
                settings,
            )
        return build

    return register


BATCH, LENGTH = ("batch", 2), ("length", 5)

# Folding, no-ops and dead code


@case("Add")
def constants_fold(n):
    return n.Add(n.input(3), n.Sqrt(n.Mul(n.weights(3, low=0), 2.0)))


@case("ConstantOfShape ReduceMean Add")
def a_huge_constant_is_not_made(n):
    return n.Add(n.input(1), n.ReduceMean(n.ConstantOfShape([5_000_000]), keepdims=0))


@case("RandomUniform RandomUniform Sub Mul")
def random_numbers_are_neither_folded_nor_merged(n):
    draws = [n.RandomUniform(shape=[2], seed=1.0) for _ in range(2)]
    return n.Mul(n.Sub(*draws), n.input(2))


@case("Relu")
def no_ops_go(n):
    x = n.Cast(n.Dropout(n.Identity(n.input(2, 3))), to=1)
    x = n.Transpose(n.Transpose(n.Mul(x, 1.0), perm=[1, 0]))
    return n.Identity(n.Relu(n.Reshape(n.Reshape(x, [6]), [2, 3])))


@case("Identity")
def an_input_that_is_the_output_keeps_a_node(n):
    return n.Identity(n.Identity(n.input(2)))


@case("Relu Identity")
def two_outputs_keep_their_names(n):
    x = n.Relu(n.input(2))
    return [n.Identity(x), n.Identity(x)]


@case("Cast Cast", variants=[10, 6])
def a_cast_that_loses_precision_stays(n, through):
    return n.Cast(n.Cast(n.input(8), to=through), to=1)


@case("Neg", dtype=np.float16)
def a_lossless_round_trip_goes(n):
    return n.Neg(n.Cast(n.Cast(n.input(8), to=1), to=10))


@case("Mul Relu")
def a_one_that_adds_axes_stays(n):
    return n.Relu(n.Mul(n.input(3), np.ones((1, 1), np.float32)))


@case("Add Relu")
def adding_zero_stays(n):
    return n.Relu(n.Add(n.input(3), 0.0))


@case("Neg")
def dead_code_goes(n):
    x = n.input(3)
    n.Sqrt(n.Add(x, n.weights(3)))
    return n.Neg(x)


@case("Softmax Softmax Mul Mul Add Sub")
def only_equal_nodes_merge(n):
    x = n.input(3, 3)
    a, b, c = n.Softmax(x, axis=0), n.Softmax(x, axis=0), n.Softmax(x, axis=1)
    return n.Sub(n.Add(n.Mul(a, 2.0), n.Mul(b, 2.0)), n.Mul(c, 2.0))


def extent(n, x, axis):
    return n.Unsqueeze(n.Gather(n.Shape(x), axis), [0])


@case("Reshape")
def a_reshape_to_its_own_extents(n):
    x = n.input(BATCH, LENGTH, 6)
    return n.Reshape(x, n.Concat(extent(n, x, 0), extent(n, x, 1), [2, 3], axis=0))


@case("Shape Gather Unsqueeze Concat Reshape")
def axes_of_one_name_may_differ(n):
    x, other = n.input(("n", 2), 6), n.input(("n", 4))
    return n.Reshape(x, n.Concat(extent(n, other, 0), [-1], axis=0))


@case("Shape Gather Unsqueeze Gather Unsqueeze Concat Reshape")
def swapped_extents_stay(n):
    x = n.input(BATCH, LENGTH)
    return n.Reshape(x, n.Concat(extent(n, x, 1), extent(n, x, 0), axis=0))


@case("Reshape")
def an_empty_batch_reshapes(n):
    x = n.input(("batch", 0), 6)
    return n.Reshape(x, n.Concat(extent(n, x, 0), [2, 3], axis=0))


# Gelu and the normalisations


@case("Gelu", variants=["torch", "half_first", "half_last"])
def gelu(n, form):
    x = n.input(4, 5)
    curve = n.Add(n.Erf(n.Div(x, math.sqrt(2)) if form == "torch" else n.Mul(math.sqrt(0.5), x)), 1.0)
    if form == "half_first":
        return n.Mul(n.Mul(x, 0.5), curve)
    return n.Mul(n.Mul(x, curve), 0.5) if form == "torch" else n.Mul(x, n.Mul(0.5, curve))


@case("Gelu", variants=["power", "factored"])
def gelu_by_tanh(n, form):
    x, c = n.input(4, 5), math.sqrt(2 / math.pi)
    if form == "power":
        inner = n.Mul(n.Add(x, n.Mul(n.Pow(x, 3.0), 0.044715)), c)
    else:
        inner = n.Mul(n.Mul(x, c), n.Add(1.0, n.Mul(n.Mul(x, 0.044715), x)))
    return n.Mul(n.Mul(x, 0.5), n.Add(n.Tanh(inner), 1.0))


@case("Div Erf Add Mul Mul", variants=["root", "half", "other_x"])
def almost_gelu(n, fault):
    x = n.input(4, 5)
    curve = n.Add(n.Erf(n.Div(x, 1.41 if fault == "root" else math.sqrt(2))), 1.0)
    return n.Mul(n.Mul(n.input(4, 5) if fault == "other_x" else x, curve), 0.6 if fault == "half" else 0.5)


def normalized(n, x, axes, centred=True):
    def mean(of):
        return n.ReduceMean(of, axes=axes) if n.opset < 18 else n.ReduceMean(of, axes)

    d = n.Sub(x, mean(x)) if centred else x
    return n.Div(d, n.Sqrt(n.Add(mean(n.Pow(d, 2.0)), 1e-3)))


@case("LayerNormalization", variants=[11, 18])
def layer_norm(n, opset):
    n.opset = opset
    return n.Add(n.Mul(normalized(n, n.input(BATCH, 3, 8), [-1]), n.weights(8)), n.weights(8))


@case("LayerNormalization")
def layer_norm_of_two_axes_without_parameters(n):
    return normalized(n, n.input(2, 3, 8), [2, 1])


@case("LayerNormalization Mul")
def a_scale_along_another_axis_stays(n):
    return n.Mul(normalized(n, n.input(2, 3, 8), [-1]), n.weights(3, 1))


@case("ReduceMean Sub Pow ReduceMean Add Sqrt Div")
def a_norm_of_a_middle_axis_stays(n):
    return normalized(n, n.input(2, 3, 8), [1])


@case("RMSNormalization", variants=["divide", "reciprocal", "one_over"])
def rms_norm(n, form):
    x = n.input(BATCH, 8)
    if form == "divide":
        return n.Mul(n.weights(8), normalized(n, x, [-1], centred=False))
    root = n.Sqrt(n.Add(n.ReduceMean(n.Mul(x, x), axes=[-1]), 1e-6))
    return n.Mul(n.weights(8), n.Mul(x, n.Reciprocal(root) if form == "reciprocal" else n.Div(1.0, root)))


# Convolutions and products


def batch_norm(n, x, channels=4):
    return n.BatchNormalization(x, *(n.weights(channels) for _ in range(3)), n.weights(channels, low=0.2), epsilon=0.01)


def conv(n, x=None, bias=True):
    inputs = [x or n.input(BATCH, 4, 5, 5), n.weights(4, 2, 3, 3)] + [n.weights(4)] * bias
    return n.Conv(*inputs, pads=[1] * 4, group=2)


@case("Conv", variants=[True, False])
def batch_norm_folds(n, bias):
    return n.Sub(n.Add(n.Mul(batch_norm(n, conv(n, bias=bias)), n.weights(4, 1, 1)), n.weights(1, 4, 1, 1)), 0.5)


@case("FusedConv Conv Sub")
def shared_weights_are_not_changed(n):
    x, w = n.input(1, 4, 3, 3), n.constant(n.weights(4, 4, 1, 1))
    return n.Sub(batch_norm(n, n.Conv(x, w)), n.Conv(n.input(1, 4, 3, 3), w))


@case("BatchNormalization")
def arithmetic_folds_into_batch_norm(n):
    return n.Add(n.Mul(batch_norm(n, n.input(2, 4, 3)), n.weights(4, 1)), n.weights(4, 1))


@case("Conv Mul")
def a_factor_along_the_width_stays(n):
    return n.Mul(conv(n, n.input(1, 4, 4, 4)), n.weights(4))


@case("Conv BatchNormalization")
def a_result_that_is_an_output_stays(n):
    y = conv(n)
    return [y, batch_norm(n, y)]


ACTIVATIONS = {
    "relu": lambda n, x: n.Relu(x),
    "clip": lambda n, x: n.Clip(x, -0.25, 0.5),
    "leaky": lambda n, x: n.LeakyRelu(x, alpha=0.3),
    "sigmoid": lambda n, x: n.Sigmoid(x),
    "tanh": lambda n, x: n.Tanh(x),
    "hard_sigmoid": lambda n, x: n.HardSigmoid(x, alpha=0.4, beta=0.3),
    "hard_swish": lambda n, x: n.HardSwish(x),
    "spelled_hard_swish": lambda n, x: n.Mul(x, n.HardSigmoid(x, alpha=1 / 6)),
    "swish": lambda n, x: n.Mul(n.Sigmoid(x), x),
    "gelu": lambda n, x: n.Mul(n.Mul(x, n.Add(n.Erf(n.Div(x, math.sqrt(2))), 1.0)), 0.5),
}


@case("FusedConv", variants=ACTIVATIONS)
def conv_epilogue(n, activation):
    x = n.input(BATCH, 4, 5, 5)
    return ACTIVATIONS[activation](n, n.Add(x, batch_norm(n, conv(n, x))))


@case("FusedConv")
def a_residual_larger_than_the_convolution(n):
    return n.Sum(conv(n, n.input(1, 4, 5, 5), bias=False), n.input(3, 4, 5, 5))


@case("FusedMatMul", variants=ACTIVATIONS)
def matmul_epilogue(n, activation):
    x = n.input(BATCH, 3, 6)
    return ACTIVATIONS[activation](n, n.Add(n.Add(n.weights(6), n.Div(n.MatMul(x, n.weights(6, 6)), 3.0)), x))


@case("FusedMatMul", variants=["left", "right", "both"])
def a_vector_operand(n, side):
    a, b = n.input(*(4,) if side != "right" else (3, 4)), n.input(*(4,) if side != "left" else (4, 3))
    return n.Add(n.MatMul(a, b), n.input(2, 3))


@case("FusedMatMul", opset=20)
def gemm_epilogue(n):
    product = n.Gemm(n.input(6, 3), n.weights(5, 6), n.weights(5), transA=1, transB=1, alpha=0.5)
    return n.Gelu(product, approximate="tanh")


@case("FusedMatMul")
def a_flattened_gemm(n):
    x = n.input(BATCH, 3, 4)
    return n.Add(x, n.Reshape(n.Gemm(n.Reshape(x, [-1, 4]), n.weights(4, 4), n.weights(4)), [-1, 3, 4]))


@case("FusedMatMul")
def transposes_fold(n):
    return n.MatMul(n.Transpose(n.input(2, 4, 3), perm=[0, 2, 1]), n.Transpose(n.input(5, 4)))


@case("Gemm")
def a_transpose_folds_into_gemm(n):
    return n.Gemm(n.Transpose(n.input(3, 4)), n.input(4, 5), transA=1)


@case("Transpose MatMul")
def a_transpose_of_the_batch_stays(n):
    return n.MatMul(n.Transpose(n.input(3, 3, 3), perm=[1, 0, 2]), n.input(3, 3))


# Attention


def heads(n, x, order=(0, 2, 1, 3)):
    return n.Transpose(n.Reshape(x, n.Concat(extent(n, x, 0), extent(n, x, 1), [2, 4], axis=0)), perm=order)


def merged(n, x):
    x = n.Transpose(x, perm=[0, 2, 1, 3])
    return n.Reshape(x, n.Concat(extent(n, x, 0), extent(n, x, 1), [8], axis=0))


@case("Attention", variants=["float32", "float16"])
def bert_attention(n, dtype):
    n.dtype = np.dtype(dtype)
    q, k, v = (n.input(BATCH, LENGTH, 8) for _ in range(3))
    scores = n.Add(n.Div(n.MatMul(heads(n, q), heads(n, k, (0, 2, 3, 1))), 2.0), n.input(BATCH, 1, 1, LENGTH))
    return merged(n, n.MatMul(n.Softmax(scores, axis=3), heads(n, v)))


@case("Attention")
def attention_with_scaled_operands(n):
    q, k, v = n.input(BATCH, 2, 3, 4), n.input(BATCH, 2, LENGTH, 4), n.input(BATCH, 2, LENGTH, 6)
    scores = n.MatMul(n.Mul(q, 0.7), n.Mul(n.Transpose(k, perm=[0, 1, 3, 2]), 0.7))
    return n.MatMul(n.Softmax(n.Add(n.input(3, LENGTH), scores)), v)


@case("Attention")
def attention_with_folded_heads(n):
    x = n.input(BATCH, LENGTH, 8)
    rows = n.Concat(n.Mul(extent(n, x, 0), 2), [-1, 4], axis=0)
    q, k = n.Reshape(heads(n, n.Mul(x, 0.5)), rows), n.Reshape(heads(n, x), rows)
    mixed = n.MatMul(n.Softmax(n.MatMul(q, n.Transpose(k, perm=[0, 2, 1]))), k)
    return merged(n, n.Reshape(mixed, n.Concat(extent(n, x, 0), [2], extent(n, x, 1), [4], axis=0)))


@case("Attention", variants=["direct", "regrouped"])
def attention_whose_weights_are_an_output(n, form):
    x = n.input(3, 2, 5, 4)
    rows = x if form == "direct" else n.Reshape(x, [6, 5, 4])
    weights = n.Softmax(n.MatMul(rows, n.Transpose(rows, perm=[0, 1, 3, 2] if form == "direct" else [0, 2, 1])))
    if form == "direct":
        return [n.MatMul(weights, rows), weights]
    weights = n.Reshape(weights, [3, 2, 5, 5])
    return [n.Reshape(n.MatMul(n.Reshape(weights, [6, 5, 5]), rows), [3, 2, 5, 4]), weights]


@case("Attention")
def attention_with_one_head(n):
    x = n.input(BATCH, LENGTH, 4)
    return n.MatMul(n.Softmax(n.MatMul(x, n.Transpose(x, perm=[0, 2, 1]))), x)


@case("Attention", variants=[-np.inf, float(np.finfo(np.float32).min)])
def attention_with_a_row_masked_out(n, fill):
    x = n.input(1, 2, 3, 4)
    mask = np.array([[0, fill, 0], [fill] * 3, [fill, fill, 0]], np.float32)
    return n.MatMul(n.Softmax(n.Add(n.MatMul(x, n.Transpose(x, perm=[0, 1, 3, 2])), mask)), x)


@case("FusedMatMul Softmax MatMul", variants=["axis", "own_values"])
def almost_attention(n, fault):
    q, k = n.input(2, 2, 3, 4), n.input(2, 2, 3, 4)
    scores = n.Add(n.MatMul(q, n.Transpose(k, perm=[0, 1, 3, 2])), n.input(2, 1, 3, 3))
    weights = n.Softmax(scores, axis=2 if fault == "axis" else 3)
    return n.MatMul(weights, weights if fault == "own_values" else k)


# Subgraphs


@case("Neg If FusedMatMul Add")
def passes_reach_into_subgraphs(n):
    x, w = n.Identity(n.Neg(n.input(3, 3))), n.constant(n.weights(3, 3))
    unused = n.Sqrt(x)
    product = [node("MatMul", [x, w], "p"), node("Relu", "p", "a"), node("Neg", [unused], "dead")]
    total = [node("Neg", [w], "m"), node("Add", ["m", x], "b")]
    n.inputs["go"], n.axes["go"] = np.array(True), ()
    like = np.zeros((3, 3), np.float32)
    return n.If("go", then_branch=graph(product, {}, {"a": like}), else_branch=graph(total, {}, {"b": like}))
