"""Small models of kinds that exporters write, with the results that their users need.

Each docstring names the fault that the case guards against. The results follow the spec. Where it forbids or leaves
open what exporters write, they are what the users of such files get from other runtimes.
"""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from harness import graph, node
from harness.cases import EXACT, Cases, Test, declare, f32, i64, ramp

CASES = Cases()
case = CASES.add
MICROSOFT = "com.microsoft"


def softmax(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def conv3x3(x, w):
    """With one cell of zero padding, in double."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)]), (3, 3), (2, 3))
    return np.einsum("nchwij,mcij->nmhw", windows.astype(np.float64), w.astype(np.float64))


# Results that can be wrong with no error


@case
def dequantized_matmul_deep():
    """A float MatMul of dequantised bytes changes sign: it is summed in 32 bits, which wrap past depth 33,025."""
    depth = 36000
    a = (255 - np.arange(2 * depth).reshape(2, depth) % 3).astype(np.uint8)
    w = np.repeat(np.array([[255, 40]], np.uint8), depth, axis=0)
    nodes = [
        node("DequantizeLinear", "a,step,zero", "fa"),
        node("DequantizeLinear", "w,step,zero", "fw"),
        node("MatMul", "fa,fw", "y"),
    ]
    y = f32((a / 256) @ (w / 256))
    return Test(13, nodes, dict(a=a), dict(y=y), dict(w=w, step=f32(1 / 256), zero=np.array(0, np.uint8)))


@case
def conv_float16_then_divide():
    """A float16 Conv followed by a division gives zeros: the divisor is folded into weights too small for float16."""
    x, w = (ramp(1, 2, 3, 3) * 1000 + 20000).astype(np.float16), np.array([[3, 5], [7, 2]], np.float16) / 8192
    nodes = [node("Conv", "x,w", "sum"), node("Div", "sum,range", "y")]
    y = np.einsum("nchw,mc->nmhw", x.astype(np.float64), w.astype(np.float64)) / 32768
    constants = dict(w=w.reshape(2, 2, 1, 1), range=np.array(32768, np.float16))
    return Test(13, nodes, dict(x=x), dict(y=y.astype(np.float16)), constants, {"rtol": 4e-3})


@case
def batchnorm_narrow_parameters_then_add():
    """A float sum after a float BatchNormalization is rounded to float16, because the scale and bias are stored so."""
    x, shift = ramp(2, 2, 3) / 8, f32([[1000.3], [-2500.7]])
    constants = dict(
        scale=np.array([1, 2], np.float16),
        bias=np.array([0.5, -1], np.float16),
        mean=f32([0, 1]),
        var=f32([3, 15]),
        shift=shift,
    )
    nodes = [
        node("BatchNormalization", "x,scale,bias,mean,var", "normal", epsilon=1.0),
        node("Add", "normal,shift", "y"),
    ]
    y = (x - f32([[0], [1]])) / 2 + f32([[0.5], [-1]]) + shift
    return Test(15, nodes, dict(x=x), dict(y=y), constants, {"rtol": 1e-6})


@case
def reshape_computed_zero_copies():
    """A computed extent that is 0 in a run means "copy" to Reshape, but the next shape is folded as if it did not."""
    x = np.zeros((2, 0, 3), np.float32)
    nodes = [
        node("Shape", "x", "count", start=1, end=2),
        node("Concat", "count,rest", "target", axis=0),
        node("Reshape", "x,target", "rows"),
        node("Shape", "rows", "width", start=1),
    ]
    outputs = dict(rows=np.zeros((2, 0), np.float32), width=i64([0]))
    return declare(Test(15, nodes, dict(x=x), outputs, dict(rest=i64([-1]))), x=[2, "n", 3], rows=[None, None])


@case
def conv3x3_keeps_exact_zeros():
    """A mask grown by a 3 x 3 Conv gains stray cells: windows of zeros give small sums that are not zero."""
    x = np.zeros((1, 16, 32, 32), np.float32)
    x[:, :, 5::9, 6::7] = (ramp(1, 16, 3, 4) + 9) / 7
    w = (ramp(16, 16, 3, 3) + 9) / 11
    nodes = [node("Conv", "x,w", "sum", pads=[1] * 4), node("Greater", "sum,zero", "y")]
    return Test(13, nodes, dict(x=x), dict(y=conv3x3(x, w) > 0), dict(w=w, zero=f32(0)))


@case
def upsample_by_computed_ratio():
    """An image enlarged by the float ratio of two sizes comes out one cell short of the size that was divided."""
    x, like = ramp(1, 1, 10, 5), np.zeros((1, 1, 13, 7), np.float32)
    nodes = [
        node("Shape", "x", "have"),
        node("Shape", "like", "want"),
        node("Cast", "have", "have_f", to=TensorProto.FLOAT),
        node("Cast", "want", "want_f", to=TensorProto.FLOAT),
        node("Div", "want_f,have_f", "scales"),
        node("Upsample", "x,scales", "y"),
    ]
    y = x[:, :, np.arange(13) * 10 // 13][..., np.arange(7) * 5 // 7]
    test = Test(9, nodes, dict(x=x, like=like), dict(y=y), tolerance=EXACT)
    return declare(test, x=[1, 1, "h", "w"], like=[1, 1, "H", "W"], y=[1, 1, None, None])


@case
def loop_counter_declared_as_list():
    """A Loop body that declares its counter with shape [1] is given a scalar, so what it gathers loses an axis."""
    x, yes = ramp(3, 2), np.array([True])
    body = graph(
        [node("Identity", "go", "again"), node("Gather", "x,i", "row")],
        dict(i=i64([0]), go=yes),
        dict(again=yes, row=x[:1]),
    )
    return Test(11, [node("Loop", "n,yes", "y", body=body)], dict(x=x, n=i64([3])), dict(y=x[:, None]), dict(yes=yes))


@case
def attention_fully_masked_row():
    """A query that may attend to no key gives NaN. The corrected spec (ONNX 1.23) gives it zeros."""
    q, k, v = ramp(1, 2, 3, 4) / 8, ramp(1, 2, 3, 4)[..., ::-1] / 8, ramp(1, 2, 3, 2)
    mask = np.array([[False] * 3, [False, True, False], [False, True, True]])
    y = softmax(np.where(mask, q @ k.swapaxes(2, 3) / 2, -1e30)) @ v
    y[:, :, 0] = 0
    return Test(
        23,
        [node("Attention", "q,k,v,mask", "y")],
        dict(q=q, k=k, v=v, mask=mask),
        dict(y=f32(y)),
        tolerance={"atol": 1e-5},
    )


@case
def attention_causal_with_outside_cache():
    """With nonpad_kv_seqlen, causal queries line up with the first keys. ONNX 1.23 says the last valid ones."""
    q, k, v = ramp(1, 1, 2, 4) / 8, ramp(1, 1, 6, 4)[..., ::-1] / 8, ramp(1, 1, 6, 2)
    visible = np.arange(6) <= np.arange(2)[:, None] + (5 - 2)
    y = softmax(np.where(visible, q @ k.swapaxes(2, 3) / 2, -np.inf)) @ v
    return Test(
        24,
        [node("Attention", "q,k,v,,,,valid", "y", is_causal=1)],
        dict(q=q, k=k, v=v, valid=i64([5])),
        dict(y=f32(y)),
        tolerance={"atol": 1e-5},
    )


# Valid models that are easily refused


def spelled_attention(q, k, v, mask=None):
    scores = "scores" if mask is None else "masked"
    nodes = [
        node("Transpose", "k", "kt", perm=[0, 1, 3, 2]),
        node("MatMul", "q,kt", "scores"),
        *([] if mask is None else [node("Add", "scores,mask", "masked")]),
        node("Softmax", scores, "weights", axis=-1),
        node("MatMul", "weights,v", "y"),
    ]
    y = softmax(q @ k.swapaxes(2, 3) + (0 if mask is None else mask)) @ v
    inputs = dict(q=q, k=k, v=v) | ({} if mask is None else dict(mask=mask))
    return Test(13, nodes, inputs, dict(y=f32(y)), tolerance={"atol": 1e-5})


@case
def spelled_attention_shared_keys():
    """Three queries share one batch of keys and values. MatMul broadcasts them, but the fused attention refuses."""
    test = spelled_attention(ramp(3, 2, 2, 4) / 8, ramp(1, 2, 5, 4) / 8, ramp(1, 2, 5, 4))
    return declare(test, **{name: ["batch", 2, None, 4] for name in "qkvy"})


@case
def spelled_attention_mask_widens_scores():
    """One query is scored under three masks. Add broadcasts the scores, but the fused attention refuses."""
    test = spelled_attention(ramp(1, 2, 1, 4) / 8, ramp(1, 2, 5, 4) / 8, ramp(1, 2, 5, 4), ramp(1, 1, 3, 5))
    return declare(test, q=[1, 2, "queries", 4], mask=[1, 1, "masks", 5], y=[1, 2, None, 4])


@case
def spelled_layernorm_scale_widens():
    """The Mul after a spelled-out layer normalisation widens an open axis of 1, and the fused operator refuses."""
    x, scale, bias = ramp(2, 3, 1), f32([1, 2, 3, 4]), f32([5, 6, 7, 8])
    nodes = [
        node("ReduceMean", "x", "mean", axes=[-2, -1]),
        node("Sub", "x,mean", "d"),
        node("Mul", "d,d", "square"),
        node("ReduceMean", "square", "var", axes=[-2, -1]),
        node("Add", "var,epsilon", "safe"),
        node("Sqrt", "safe", "spread"),
        node("Div", "d,spread", "normal"),
        node("Mul", "normal,scale", "scaled"),
        node("Add", "scaled,bias", "y"),
    ]
    y = (x - x.mean((1, 2), keepdims=True)) / np.sqrt(x.var((1, 2), keepdims=True) + 1e-5) * scale + bias
    test = Test(13, nodes, dict(x=x), dict(y=f32(y)), dict(epsilon=f32(1e-5), scale=scale, bias=bias), {"atol": 1e-5})
    return declare(test, x=[2, 3, "width"])


@case
def ir3_loop_body_lists_its_constants():
    """Before IR version 4 initializers are also inputs, in a Loop's body too, which is refused for having too many."""
    x, yes, step = f32([1, 2]), np.array(True), f32([10, -1])
    body = graph(
        [node("Identity", "go", "again"), node("Add", "state,step", "next")],
        dict(i=i64(0), go=yes, state=x, step=step),
        dict(again=yes, next=x),
        dict(step=step),
    )
    test = Test(8, [node("Loop", "n,yes,x", "y", body=body)], dict(n=i64(3), yes=yes, x=x), dict(y=x + 3 * step))
    test.model.ir_version = 3
    return test


# Files outside the spec that exporters write and their users run


@case
def concat_empty_part_of_other_width():
    """Joining no detections to some is refused, because the empty part's other extents differ."""
    some = ramp(2, 4)
    test = Test(
        11, [node("Concat", "none,some", "y", axis=0)], dict(none=np.zeros((0, 0), np.float32), some=some), dict(y=some)
    )
    return declare(test, none=[None, None], y=[None, 4])


@case
def maxpool_empty_auto_pad():
    """An auto_pad that is the empty string is refused. It stands for NOTSET, so the pads apply."""
    pool = node("MaxPool", "x", "y", kernel_shape=[2], strides=[2], pads=[1, 1], auto_pad="")
    return Test(11, [pool], dict(x=f32([[[3, -1, 4, -5]]])), dict(y=f32([[[3, 4, -5]]])))


@case
def initializer_stored_twice():
    """A weight that two layers share is stored once for each under one name, and the file is refused."""
    x, w = ramp(1, 2), ramp(2, 2)
    test = Test(13, [node("MatMul", "x,w", "h"), node("MatMul", "h,w", "y")], dict(x=x), dict(y=x @ w @ w), dict(w=w))
    test.model.graph.initializer.append(numpy_helper.from_array(w, "w"))
    return test


@case
def ml_domain_not_imported():
    """A model that uses an operator of ai.onnx.ml, but imports only the default domain, is refused."""
    x = ramp(2, 2)
    scaler = node("Scaler", "x", "y", domain="ai.onnx.ml", offset=[1.0, -2.0], scale=[0.5, 4.0])
    return Test(13, [scaler], dict(x=x), dict(y=(x - f32([1, -2])) * f32([0.5, 4])))


@case
def stale_value_info_for_input():
    """An input whose shape was cleared to take any batch is refused, because value_info still holds its old shape."""
    x = ramp(3, 2)
    test = declare(Test(13, [node("Relu", "x", "y")], dict(x=x), dict(y=np.maximum(x, 0))), x=None, y=None)
    test.model.graph.value_info.append(helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 2]))
    return test


# Valid models that fail on the way to a result that fits


@case
def float16_sum_of_squares_overflows():
    """A normalisation spelt with sums gives zeros in float16: a sum on the way passes 65,504, but no result does."""
    x = (ramp(2, 512) * 4 + 3).astype(np.float16)
    nodes = [
        node("Mul", "x,x", "square"),
        node("ReduceSum", "square,last", "sum"),
        node("Mul", "sum,share", "mean"),
        node("Sqrt", "mean", "size"),
        node("Reciprocal", "size", "inverse"),
        node("Mul", "x,inverse", "y"),
    ]
    y = x / np.sqrt(np.square(x, dtype=np.float64).mean(-1, keepdims=True))
    constants = dict(last=i64([-1]), share=np.array(1 / 512, np.float16))
    return Test(13, nodes, dict(x=x), dict(y=y.astype(np.float16)), constants, {"rtol": 4e-3})


@case
def gather_strings_beside_one_long():
    """Gathering 5 kB of text is refused as 5 GB, because one string that is not picked is long."""
    x, indices = np.array(["a", "x" * 1_000_000], object), np.zeros(5000, np.int64)
    return Test(13, [node("Gather", "x,indices", "y")], dict(x=x, indices=indices), dict(y=x[indices]))


# What ONNX and ONNX Runtime have corrected since ONNX 1.22


def attention_over(seen, opset, more="", extra=None, **attributes):
    """All scores are equal and V is the identity, so each row of the result is an even share of the keys it sees."""
    seen = f32(seen)
    batches, queries, keys = seen.shape
    inputs = dict(
        q=np.zeros((batches, 1, queries, 4), np.float32),
        k=ramp(batches, 1, keys, 4),
        v=np.tile(np.eye(keys, dtype=np.float32), (batches, 1, 1, 1)),
        **(extra or {}),
    )
    y = seen / np.maximum(seen.sum(-1, keepdims=True), 1)
    return Test(opset, [node("Attention", "q,k,v" + more, "y", **attributes)], inputs, dict(y=y[:, None]))


@case
def attention_causal_more_queries_than_cached():
    """With fewer cached keys than queries the first queries see nothing, and must give zeros."""
    return attention_over([[[0, 0, 0], [1, 0, 0], [1, 1, 0]]], 24, ",,,,lengths", dict(lengths=i64([2])), is_causal=1)


def pool_and_unpool(x):
    y = np.zeros_like(x)
    for row in range(0, x.shape[2] - 1, 2):
        for column in range(0, x.shape[3] - 1, 2):
            window = np.s_[0, 0, row : row + 2, column : column + 2]
            y[window] = np.where(x[window] == x[window].max(), x[window], 0)
    window = dict(kernel_shape=[2, 2], strides=[2, 2])
    nodes = [node("MaxPool", "x", "peaks,places", **window), node("MaxUnpool", "peaks,places,shape", "y", **window)]
    return Test(11, nodes, dict(x=x), dict(y=y), dict(shape=i64(x.shape)), EXACT)


@case
def maxunpool_odd_plane_misplaced():
    """MaxPool and MaxUnpool with output_shape put the peaks of a 5 x 5 plane in the wrong cells."""
    return pool_and_unpool(np.arange(25, 0, -1, dtype=np.float32).reshape(1, 1, 5, 5))


@case
def resize_align_corners_fractional_extent():
    """With align_corners and a scale that gives 7.5 cells, the last of the 7 is not the input's corner."""
    x, y = f32([[[[0, 3, 6, 9, 12]]]]), f32([[[[0, 2, 4, 6, 8, 10, 12]]]])
    resize = node("Resize", "x,,scales", "y", mode="linear", coordinate_transformation_mode="align_corners")
    return Test(13, [resize], dict(x=x), dict(y=y), dict(scales=f32([1, 1, 1, 1.5])))


@case
def logsoftmax_confident_class():
    """The log-probability of a nearly certain class is 0 in place of a small negative number."""
    x = f32([[20, 0], [1, 26]])
    gap = np.abs(x[:, :1] - x[:, 1:]).astype(np.float64)
    y = f32(x - x.max(1, keepdims=True) - np.log1p(np.exp(-gap)))
    return Test(13, [node("LogSoftmax", "x", "y")], dict(x=x), dict(y=y), tolerance={"rtol": 1e-3, "atol": 0})


def imports(test, domain, version=1):
    test.model.opset_import.append(helper.make_opsetid(domain, version))
    return test


@case
def qlinear_add():
    """The residual sum of a statically quantised model, com.microsoft's QLinearAdd, is refused, like its family."""
    a, b = np.array([[0, 100, 255], [17, 128, 201]], np.uint8), np.array([3, 90, 250], np.uint8)
    constants = dict(
        a_step=f32(0.1),
        a_zero=np.array(128, np.uint8),
        b_step=f32(0.2),
        b_zero=np.array(10, np.uint8),
        y_step=f32(0.3),
        y_zero=np.array(60, np.uint8),
    )
    y = np.clip(np.rint(((a - 128.0) * 0.1 + (b - 10.0) * 0.2) / 0.3) + 60, 0, 255).astype(np.uint8)
    add = node("QLinearAdd", "a,a_step,a_zero,b,b_step,b_zero,y_step,y_zero", "y", domain=MICROSOFT)
    return imports(Test(12, [add], dict(a=a, b=b), dict(y=y), constants), MICROSOFT)


@case
def legacy_image_scaler():
    """Old image models begin with ImageScaler, one of the experimental operators that ONNX dropped, and are refused."""
    x = ramp(1, 3, 2, 2)
    scaler = node("ImageScaler", "x", "y", scale=0.25, bias=[1.0, -2.0, 3.0])
    return Test(7, [scaler], dict(x=x), dict(y=x / 4 + f32([1, -2, 3]).reshape(3, 1, 1)))


@case
def saved_fused_conv():
    """A model that was published already optimised holds com.microsoft's FusedConv or its kin, and is refused."""
    x, w = ramp(1, 2, 4, 4), ramp(3, 2, 3, 3)
    conv = node(
        "FusedConv", "x,w", "y", domain=MICROSOFT, pads=[1] * 4, activation="LeakyRelu", activation_params=[0.25]
    )
    plain = f32(conv3x3(x, w))
    return imports(Test(13, [conv], dict(x=x), dict(y=np.maximum(plain, plain / 4)), dict(w=w)), MICROSOFT)


@case
def contrib_quantize_16_bits():
    """com.microsoft's QuantizeLinear and DequantizeLinear, which give 16 bits before opset 21, are refused."""
    nodes = [
        node("QuantizeLinear", "x,step,zero", "q", domain=MICROSOFT),
        node("DequantizeLinear", "q,step,zero", "y", domain=MICROSOFT),
    ]
    constants = dict(step=f32(0.125), zero=np.array(1000, np.uint16))
    return imports(
        Test(13, nodes, dict(x=f32([-1, 0.26, 300, -200])), dict(y=f32([-1, 0.25, 300, -125])), constants), MICROSOFT
    )


def lstm_steps(x, w, r):
    """The hidden states of a plain LSTM whose weights have the gates along their last axis."""
    h = c = np.zeros((x.shape[1], len(r)))
    states = []
    for step in x:
        i, o, f, new = np.split(step @ w + h @ r, 4, axis=1)
        c = c / (1 + np.exp(-f)) + np.tanh(new) / (1 + np.exp(-i))
        h = np.tanh(c) / (1 + np.exp(-o))
        states.append(h)
    return f32(states)


@case
def dynamic_quantize_lstm():
    """Dynamic quantisation turns every LSTM into com.microsoft's DynamicQuantizeLSTM, which is refused."""
    x, w, r = ramp(3, 2, 4) / 8, (ramp(1, 4, 8) * 7).astype(np.int8), (ramp(1, 2, 8)[..., ::-1] * 7).astype(np.int8)
    lstm = node("DynamicQuantizeLSTM", "x,w,r,,,,,,step,zero,step,zero", "y", domain=MICROSOFT, hidden_size=2)
    y = lstm_steps(x, w[0] / 64, r[0] / 64)[:, None]
    constants = dict(w=w, r=r, step=f32([1 / 64]), zero=np.zeros(1, np.int8))
    return imports(Test(13, [lstm], dict(x=x), dict(y=y), constants, {"atol": 0.01}), MICROSOFT)


@case
def attention_sliding_window():
    """The window attributes of Attention, which ONNX 1.23 added to opset 25, are called invalid."""
    return attention_over(
        [[[1, 0, 0, 0], [1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1]]], 25, is_causal=1, left_window_size=1
    )


@case
def opset_28_unchanged_operator():
    """A model is refused only for saying opset 28, which ONNX Runtime 1.32 runs."""
    test = Test(25, [node("Relu", "x", "y")], dict(x=f32([-1, 2])), dict(y=f32([0, 2])), tolerance=EXACT)
    test.model.opset_import[0].version = 28
    return test


@case
def group_query_attention_unused_epsilon():
    """GroupQueryAttention is refused for stating the default of qk_norm_epsilon, which nothing uses here."""
    inputs = dict(q=ramp(1, 1, 16), k=ramp(1, 1, 16), v=ramp(1, 1, 16), last=np.int32([0]), total=np.array(1, np.int32))
    attend = node(
        "GroupQueryAttention",
        "q,k,v,,,last,total",
        "y,keys,values",
        domain=MICROSOFT,
        num_heads=1,
        kv_num_heads=1,
        qk_norm_epsilon=1e-6,
    )
    return imports(Test(21, [attend], inputs, dict(y=inputs["v"])), MICROSOFT)
