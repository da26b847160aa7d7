"""Small models of kinds that runtimes have refused or got wrong, with the results that the spec asks for."""

import math
from fractions import Fraction

import numpy as np
import onnx
from ml_dtypes import bfloat16
from onnx import TensorProto, helper

from harness import graph, node
from harness.cases import EXACT, Cases, Test, f32, i64, ramp

CASES = Cases()
case = CASES.add


@case
def where_bool_branches():
    """Masking a boolean tensor is refused at load: Where has no kernel for bool."""
    mask, a, b = np.array([[True], [False]]), np.array([True, False, False]), np.array(True)
    y = np.array([[True, False, False], [True, True, True]])
    return Test(9, [node("Where", "mask,a,b", "y")], dict(mask=mask, a=a, b=b), dict(y=y))


@case
def matmul_bfloat16_long_rows():
    """A bfloat16 MatMul is refused, or its sums stop growing once the terms are small beside the total."""
    a = np.repeat([[1.0], [-0.5]], 768, axis=1).astype(bfloat16)
    b = np.repeat([[1.0, 0.25, 3.0]], 768, axis=0).astype(bfloat16)
    y = np.array([[768, 192, 2304], [-384, -96, -1152]]).astype(bfloat16)
    return Test(13, [node("MatMul", "a,b", "y")], dict(a=a, b=b), dict(y=y), tolerance=EXACT)


@case
def reducemean_float16_large_plane():
    """The float16 mean of a plane is 0, inf or NaN because both its sum and its count pass 65504."""
    x = (ramp(1, 2, 260, 260) / 4 + f32([3, -5]).reshape(2, 1, 1)).astype(np.float16)
    y = x.astype(np.float64).mean(axis=(2, 3), keepdims=True).astype(np.float16)
    return Test(11, [node("ReduceMean", "x", "y", axes=[-1, -2])], dict(x=x), dict(y=y))


@case
def pow_int64_exact():
    """Integer powers that fit in int64 come back with the wrong last digits."""
    pairs = [(3, 39), (-7, 21), (11, 18), (2**53 + 1, 1), (3037000499, 2), (-1, 2**53 + 1), (5, 0)]
    base, power = i64(pairs).T
    y = i64([b**p for b, p in pairs])
    return Test(12, [node("Pow", "base,power", "y")], dict(base=base, power=power), dict(y=y))


@case
def where_keeps_negative_zero():
    """Where turns a selected -0 into +0, so a later division gives the wrong infinity."""
    mask, a, b = np.array([True, True, False, True]), f32([-0.0, 0.0, 8, -4]), f32(-0.0)
    nodes = [node("Where", "mask,a,b", "picked"), node("Reciprocal", "picked", "y")]
    return Test(9, nodes, dict(mask=mask, a=a, b=b), dict(y=f32([-np.inf, np.inf, -np.inf, -0.25])))


@case
def matmul_empty_batch():
    """An empty batch fails to broadcast against a batch of one in MatMul."""
    inputs = dict(a=np.zeros((0, 1, 2, 3), np.float32), b=ramp(1, 5, 3, 4))
    return Test(9, [node("MatMul", "a,b", "y")], inputs, dict(y=np.zeros((0, 5, 2, 4), np.float32)))


@case
def slice_extreme_bounds():
    """A backward Slice that ends at the largest int64 returns data, though the clamped range is empty."""
    x, low, high = ramp(3, 5), -(2**63), 2**63 - 1
    nodes = [
        node("Slice", "x,high,low,last,back_two", "reversed"),
        node("Slice", "x,last,high,last,last", "nothing"),
        node("Slice", "x,low,high,last,high", "first"),
    ]
    constants = dict(low=i64([low]), high=i64([high]), last=i64([-1]), back_two=i64([-2]))
    outputs = dict(reversed=x[:, [4, 2, 0]], nothing=x[:, :0], first=x[:, :1])
    return Test(11, nodes, dict(x=x), outputs, constants, EXACT)


@case
def averagepool_ceil_overhang():
    """With ceil_mode and count_include_pad the last average is too small: cells past the padding were counted."""
    x = f32([[[4, 8, 12, 16, 20, 24, 28]]])
    y = f32([[[(0 + 4 + 8 + 12) / 4, (12 + 16 + 20 + 24) / 4, (24 + 28 + 0) / 3]]])
    pool = node("AveragePool", "x", "y", kernel_shape=[4], strides=[3], pads=[1, 1], ceil_mode=1, count_include_pad=1)
    return Test(10, [pool], dict(x=x), dict(y=y))


@case
def convtranspose_output_shape_odd_padding():
    """With output_shape and output_padding the image is shifted: the odd padding came off the wrong end."""
    x, w = ramp(1, 1, 3, 2), ramp(1, 2, 3, 4)
    full = np.zeros((1, 2, 8, 9), np.float32)  # stride * (size - 1) + output_padding + kernel
    for i, j in np.ndindex(3, 2):
        full[0, :, 2 * i : 2 * i + 3, 3 * j : 3 * j + 4] += x[0, 0, i, j] * w[0]
    y = full[:, :, 2:7, 1:9]  # total padding 3 and 1, the larger half at the start
    up = node("ConvTranspose", "x,w", "y", strides=[2, 3], output_padding=[1, 2], output_shape=[5, 8])
    return Test(11, [up], dict(x=x), dict(y=y), dict(w=w), {"atol": 1e-4})


@case
def resize_nearest_exact_ties():
    """Nearest Resize picks the wrong neighbour where the source position is exactly half way."""
    x, size = np.arange(30, dtype=np.float32).reshape(1, 1, 1, 30), 9
    at = [(i + Fraction(1, 2)) * 30 / size - Fraction(1, 2) for i in range(size)]
    up = x[..., [math.floor(p + Fraction(1, 2)) for p in at]]
    down = x[..., [math.ceil(p - Fraction(1, 2)) for p in at]]
    nodes = [
        node("Resize", "x,none,none,sizes", "up", nearest_mode="round_prefer_ceil"),
        node("Resize", "x,none,none,sizes", "down", nearest_mode="round_prefer_floor"),
    ]
    return Test(11, nodes, dict(x=x), dict(up=up, down=down), dict(none=f32([]), sizes=i64([1, 1, 1, size])), EXACT)


@case
def pad_wrap_several_turns():
    """Wrap padding longer than the axis gives values that are not the periodic continuation."""
    x = ramp(2, 3)
    y = x[np.arange(-3, 2 + 1) % 2][:, np.arange(-7, 3 + 5) % 3]
    pad = node("Pad", "x,pads", "y", mode="wrap")
    return Test(19, [pad], dict(x=x), dict(y=y), dict(pads=i64([3, 7, 1, 5])), EXACT)


@case
def cast_round_trip_is_kept():
    """A cast to float16 and back is optimised away, so nothing is rounded and nothing overflows."""
    x = f32([1 + 2**-13, 4097, 3e5, -7e4, 1e-9, -2.5])
    y = f32([1, 4096, np.inf, -np.inf, 0, -2.5])
    nodes = [node("Cast", "x", "half", to=TensorProto.FLOAT16), node("Cast", "half", "y", to=TensorProto.FLOAT)]
    return Test(6, nodes, dict(x=x), dict(y=y), tolerance=EXACT)


@case
def quantize_float16_rounding():
    """Quantising float16 truncates, or adds the odd zero point before rounding ties to even."""
    x = (f32([0.5, 1.5, 2.5, -0.5, -1.5, 0.75, -0.75, 6.875, 124.5, 900, -900]) / 4).astype(np.float16)
    y = np.array([3, 5, 5, 3, 1, 4, 2, 10, 127, 127, -128], np.int8)
    constants = dict(scale=np.array(0.25, np.float16), zero=np.array(3, np.int8))
    return Test(19, [node("QuantizeLinear", "x,scale,zero", "y")], dict(x=x), dict(y=y), constants)


@case
def loop_never_entered():
    """A Loop with no trips, or a false first condition, runs once anyway or gives a non-empty scan output."""
    x, yes = f32([1, -2, 3]), np.array(True)
    body = graph(
        [node("Identity", "go", "again"), node("Add", "state,x", "next"), node("Neg", "state", "item")],
        dict(i=i64(0), go=yes, state=x),
        dict(again=yes, next=x, item=x),
    )
    nodes = [
        node("Loop", "zero,yes,x", "a,a_items", body=body),
        node("Size", "a_items", "a_size"),
        node("Loop", "four,no,x", "b,b_items", body=body),
        node("Size", "b_items", "b_size"),
    ]
    inputs = dict(x=x, zero=i64(0), four=i64(4), yes=yes, no=np.array(False))
    return Test(11, nodes, inputs, dict(a=x, a_size=i64(0), b=x, b_size=i64(0)), tolerance=EXACT)


@case
def lstm_only_cell_state():
    """An LSTM whose unused inputs and outputs have empty names fails to load or mixes up the rest."""
    x, w, r, start = ramp(3, 2, 4) / 8, ramp(1, 8, 4) / 16, ramp(1, 8, 2) / 16, ramp(1, 2, 2) / 4
    h, c = np.zeros((2, 2)), start[0].astype(np.float64)
    for step in x:
        gates = step @ w[0].T + h @ r[0].T
        i, o, f = np.split(1 / (1 + np.exp(-gates[:, :6])), 3, axis=1)
        c = f * c + i * np.tanh(gates[:, 6:])
        h = o * np.tanh(c)
    lstm = node("LSTM", "x,w,r,,,,start", ",,c", hidden_size=2)
    return Test(7, [lstm], dict(x=x, start=start), dict(c=f32([c])), dict(w=w, r=r), {"atol": 1e-5})


@case
def function_attribute_passed_down():
    """An attribute handed from one local function to the next arrives as zero, or as another call's value."""

    def refer(call, name, source):
        call.attribute.add(name=name, ref_attr_name=source, type=onnx.AttributeProto.FLOAT)
        return call

    imports = [helper.make_opsetid("", 6), helper.make_opsetid("local", 1)]
    leak = [refer(node("LeakyRelu", "x", "y"), "alpha", "slope")]
    twice = [
        refer(node("Leak", "x", "t", domain="local"), "slope", "factor"),
        refer(node("Leak", "t", "y", domain="local"), "slope", "factor"),
    ]
    nodes = [node("Twice", "x", "t", domain="local", factor=0.5), node("Twice", "t", "y", domain="local", factor=3.0)]
    test = Test(6, nodes, dict(x=f32([-8, 2, -1])), dict(t=f32([-2, 2, -0.25]), y=f32([-18, 2, -2.25])))
    test.model.ir_version = 8
    test.model.opset_import.append(imports[1])
    test.model.functions.extend(
        [
            helper.make_function("local", "Leak", ["x"], ["y"], leak, imports[:1], ["slope"]),
            helper.make_function("local", "Twice", ["x"], ["y"], twice, imports, ["factor"]),
        ]
    )
    return test


@case
def opset6_weights_listed_as_inputs():
    """An old export, with weights as inputs and broadcasting by axis, is refused or adds along the wrong axis."""
    x = ramp(2, 3, 3, 3)
    weights = dict(
        scale=f32([1, 2, -1]),
        bias=f32([0, 1, 2]),
        mean=f32([1, -1, 0]),
        var=f32([3, 15, 0]),
        shift=f32([100, 200, 300]),
    )
    scale, bias, mean, var, shift = (v.reshape(3, 1, 1) for v in weights.values())
    y = (x - mean) / np.sqrt(var + 1) * scale + bias + shift
    nodes = [
        node("BatchNormalization", "x,scale,bias,mean,var", "normal", is_test=1, epsilon=1.0),
        node("Add", "normal,shift", "y", broadcast=1, axis=1),
    ]
    test = Test(6, nodes, dict(**weights, x=x), dict(y=y), weights, {"rtol": 1e-5})
    test.model.ir_version = 3
    return test


@case
def default_domain_spelled_out():
    """A model that imports the default domain as "ai.onnx", after another one, is refused or gets the wrong opset."""
    nodes = [node("Clip", "x,,top", "low"), node("Neg", "low", "y", domain="ai.onnx")]
    test = Test(11, nodes, dict(x=f32([-9, 1, 7])), dict(y=f32([9, -1, -2])), dict(top=f32(2)), EXACT)
    test.model.opset_import[0].domain = "ai.onnx"
    test.model.opset_import.insert(0, helper.make_opsetid("ai.onnx.ml", 1))
    return test


@case
def external_data_shapes_and_odd_offsets():
    """A model fails to load when a shape is among its external tensors, packed at unaligned offsets."""
    x, constants = ramp(6), dict(tag=np.array([7, 8, 9], np.uint8), shape=i64([2, -1]), w=ramp(3, 2))
    nodes = [node("Reshape", "x,shape", "rows"), node("MatMul", "rows,w", "y"), node("Identity", "tag", "z")]
    test = Test(9, nodes, dict(x=x), dict(y=x.reshape(2, 3) @ constants["w"], z=constants["tag"]), constants, EXACT)
    packed = b""
    for tensor in test.model.graph.initializer:
        for key, value in dict(location="weights.bin", offset=len(packed), length=len(tensor.raw_data)).items():
            tensor.external_data.add(key=key, value=str(value))
        packed += tensor.raw_data
        tensor.data_location = TensorProto.EXTERNAL
        tensor.ClearField("raw_data")
    test.files["weights.bin"] = packed
    return test
