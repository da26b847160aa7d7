"""ONNX Runtime's attention operators against ONNX Runtime, and tyke's fused one against NumPy."""

import numpy as np
import pytest

from harness import (
    Code,
    TykeError,
    Type,
    assert_close,
    assert_exact,
    assert_ulps,
    node_model,
    round_to,
    run,
    run_node,
    run_onnxruntime,
    wide,
)
from harness.marks import needs
from sweep.attention import LARGE_SIZES, SIZES, attend, join_heads, operands
from sweep.framework.maker import Maker

MICROSOFT = "com.microsoft"
NARROW = ("float16", "bfloat16", "float8e4m3fn")
make = Maker("attention", thorough=True)


def floats(*shape):
    """Multiples of 1/8, which every narrow float here holds exactly."""
    return (make.rng.integers(-8, 9, shape) / 8).astype(np.float32)


def int32(values):
    return np.array(values, np.int32)


def compare(op, inputs, outputs=1, constants=(), view=lambda results: results, narrow=NARROW, **attributes):
    """Checks float against ONNX Runtime, and the narrow floats against float."""

    def results(runner, values):
        proto, feed = node_model(op, values, domain=MICROSOFT, outputs=outputs, constants=constants, **attributes)
        proto.ir_version, proto.opset_import[0].version = 10, 21
        return view(runner(proto, feed))

    expected = results(run_onnxruntime, inputs)
    assert_close(results(run, inputs), expected, 1e-5, 1e-5)
    for name in narrow:
        narrowed = [round_to(x, name) if x is not None and x.dtype == np.float32 else x for x in inputs]
        step = 2 * float(Type.of(name).info.eps)  # keys are rounded when they enter a cache, and the output again
        for got, want in zip(results(run, narrowed), expected, strict=True):
            assert_close(wide(got), wide(want), step, step * np.abs(want).max())


@needs("Attention")
@pytest.mark.parametrize("name", ["float", "double", *NARROW])
def test_fused_attention(name):
    for i, sizes in enumerate(SIZES + LARGE_SIZES):
        q, k, v = operands(make, name, name, *sizes)
        mask = [None, make(name, (sizes[0], 1, 1, sizes[4])), make(name, sizes[3:5]), make(name, (sizes[3], 1))][i % 4]
        y, stages, size, stage_sizes = attend(q, k, v, 0.25, bias=0.0 if mask is None else wide(mask))
        common = {"domain": "tyke", "scale": 0.25, "repeats": sizes[1] // sizes[2]}
        assert_ulps(run_node("Attention", [q, k, v, mask], **common)[0], y, 4, size)
        inputs = [join_heads(q), k, v, mask]
        flat, weights = run_node("Attention", inputs, outputs=2, heads=sizes[1], **common)
        assert_ulps(weights, stages[3], 4, stage_sizes[3])
        assert_ulps(flat, join_heads(y), 4, join_heads(size))


@needs("Attention")
def test_fused_attention_masks_as_softmax_does():
    """The lowest float on every key gives their mean, and minus infinity NaN; but not on just the first block."""
    q, k, v = floats(1, 1, 3, 8), floats(1, 1, 600, 8), floats(1, 1, 600, 4)
    mask = np.full((3, 600), -np.inf, np.float32)
    mask[0], mask[2, -1] = np.finfo(np.float32).min, 0
    [y] = run_node("Attention", [q, k, v, mask], domain="tyke", scale=1.0)
    assert_close(y[0, 0], np.stack([v[0, 0].mean(0), np.full(4, np.nan, np.float32), v[0, 0, -1]]))


@needs("Attention")
@pytest.mark.parametrize("as_bool", [True, False])
def test_a_fully_masked_row_gives_zeros(as_bool):
    """Also in the weights, and whatever its scores are. A NaN in a row that is not masked stays."""
    q, k, v = floats(1, 1, 4, 8), floats(1, 1, 600, 8), floats(1, 1, 600, 4)
    q[0, 0, 1:3, 0] = np.inf, np.nan
    visible = np.zeros((4, 600), bool)
    visible[2:, -1] = True
    mask = visible if as_bool else np.where(visible, 0, -np.inf).astype(np.float32)
    expected = np.stack([np.zeros(4), np.zeros(4), np.full(4, np.nan), v[0, 0, -1]]).astype(np.float32)
    assert_close(run_node("Attention", [q, k, v, mask], opset=23)[0][0, 0], expected)
    y, _, _, weights = run_node("Attention", [q, k, v, mask], opset=23, outputs=4, qk_matmul_output_mode=3)
    assert_close(y[0, 0], expected)
    assert_exact(weights[0, 0, [0, 1, 3]], visible[[0, 1, 3]].astype(np.float32))


@needs("Attention", "MultiHeadAttention", "GroupQueryAttention")
def test_a_fully_masked_row_is_as_in_onnx_runtime():
    """GroupQueryAttention gives zeros, and the other two NaN."""
    x, bias = floats(1, 2, 8), np.float32([[[[-np.inf, -np.inf], [0, 0]]]])
    compare("Attention", [x, floats(8, 24), floats(24), None, None, bias], narrow=(), num_heads=1)
    compare("MultiHeadAttention", [x, x, x, None, None, bias], narrow=(), num_heads=1)
    inputs = [x, x, x, None, None, int32([1]), int32(2), None, None, None, bias]
    compare("GroupQueryAttention", inputs, outputs=3, narrow=(), num_heads=1, kv_num_heads=1)


@needs("Attention")
@pytest.mark.parametrize(
    ("attributes", "terms", "cause"),
    [
        ({"formula": ["scores", "Erf"]}, [], "unknown step 'Erf'"),
        ({"formula": ["scores", "Add"]}, [], "'Add' lacks an operand"),
        ({"formula": ["input", "scores", "Expand"]}, [floats(3)], "'Expand' lacks an operand"),
        ({"formula": ["scores", "scores", "Add"]}, [], "the scores once"),
        ({"formula": ["scores", *["Tanh"] * 48]}, [], "more than 48 steps"),
        ({"formula": ["scores", "input", "Add"]}, [], "needs input 4"),
        ({"formula": ["scores"]}, [floats(3)], "does not use input 4"),
        ({"formula": ["scores", "input", "Add"]}, [np.int64([1])], "cannot take int64"),
        ({"formula": ["scores", "input", "Add"]}, [floats(2)], "do not broadcast"),
        ({"formula": ["scores", "input", "Add"]}, [floats(1, 1, 1, 1, 1)], "more axes"),
        ({"formula": ["scores", "input", "Add"], "stack": [-1, 2]}, [floats(5, 1, 1, 1)], "widens"),
        ({"stack": [-1, 3]}, [], "cannot be stacked"),
        ({"q_perm": [0, 1, 3, 2]}, [], "cannot be transposed"),
        ({"k_perm": [0, 1, 2, 2]}, [], "cannot be transposed"),
        ({"y_perm": [1, 0, 2]}, [], "cannot be transposed"),
        ({"repeats": 0}, [], "must be positive"),
        ({"repeats": 2**62}, [], "do not fit together"),
    ],
)
def test_fused_attention_refuses(attributes, terms, cause):
    x = floats(1, 2, 3, 4)
    with pytest.raises(TykeError, match=cause):
        run_node("Attention", [x, x, x, None, *terms], domain="tyke", scale=1.0, **attributes)


@needs("Attention")
def test_same_bits_on_any_threads():
    inputs = operands(make, "float", "float", 2, 6, 3, 300, 300, 32, 32)
    one, *others = (run_node("Attention", inputs, is_causal=1, options={"threads": n}) for n in (1, 2, 7))
    for other in others:
        assert_exact(other, one)


PADDING_MASKS = {
    "none": lambda queries, keys: None,
    "lengths": lambda queries, keys: int32([keys, 2]),
    "by key": lambda queries, keys: int32(make.rng.random((2, keys)) < 0.7) | int32(np.arange(keys) == 0),
    "by query": lambda queries, keys: int32(make.rng.random((2, queries, keys)) < 0.7) | int32(np.arange(keys) == 0),
}


@needs("Attention")
@pytest.mark.parametrize("form", [*PADDING_MASKS, "ends and starts"])
def test_attention_with_projection(form):
    mask = PADDING_MASKS.get(form, lambda queries, keys: int32([keys, 4, 0, 1]))
    x, weights, bias = floats(2, 5, 12), floats(12, 48) / 4, floats(48)
    compare("Attention", [x, weights, bias, mask(5, 5)], constants=[1, 2], num_heads=2, mask_filter_value=-3.0)
    inputs = [x, weights, bias, mask(5, 5), None, floats(1, 2, 5, 5)]
    compare("Attention", inputs, num_heads=2, qkv_hidden_sizes=[20, 20, 8], scale=0.5)
    if form in PADDING_MASKS:
        inputs = [x, weights, bias, mask(5, 8), floats(2, 2, 2, 3, 8)]
        compare("Attention", inputs, outputs=2, num_heads=2, unidirectional=1)


@needs("MultiHeadAttention")
@pytest.mark.parametrize("form", PADDING_MASKS)
def test_multi_head_attention(form):
    mask, op = PADDING_MASKS[form], "MultiHeadAttention"
    q, k, v, bias = floats(2, 5, 16), floats(2, 5, 16), floats(2, 5, 16), floats(48)
    compare(op, [q, floats(2, 7, 16), floats(2, 7, 6), floats(38), mask(5, 7), floats(2, 1, 5, 7)], num_heads=2)
    compare(op, [q, floats(2, 2, 7, 8), floats(2, 2, 7, 8), bias, mask(5, 7)], num_heads=2, scale=0.5)
    past = [floats(2, 2, 3, 8), floats(2, 2, 3, 8)]
    compare(op, [q, k, v, bias, mask(5, 8), None, *past], outputs=3, num_heads=2, unidirectional=1)
    compare(
        op,
        [q, k, v, None, mask(5, 8), None, *past],
        outputs=[True] * 3 + ["float"],
        num_heads=2,
        mask_filter_value=-3.0,
    )
    compare(op, [q[:, :1], k[:, :1], v[:, :1], bias, mask(1, 4), None, *past], outputs=3, num_heads=2)


@needs("MultiHeadAttention")
def test_packed_operands_equal_separate_ones():
    """ONNX Runtime has these forms only on a GPU."""
    packed, bias = floats(2, 5, 3, 3, 4), floats(36)
    q, k, v = (packed[:, :, :, i].reshape(2, 5, 12) for i in range(3))
    separate, *others = (
        run_node("MultiHeadAttention", [*inputs, bias], domain=MICROSOFT, num_heads=3)
        for inputs in ([q, k, v], [q, packed[:, :, :, 1:], None], [packed, None, None])
    )
    for other in others:
        assert_exact(other, separate)


@needs("RotaryEmbedding")
@pytest.mark.parametrize("interleaved", [0, 1])
def test_rotary_embedding(interleaved):
    ids, cos, sin = make("int64", (2, 3), 0, 8), floats(9, 8), floats(9, 8)
    compare("RotaryEmbedding", [floats(2, 3, 32), ids, cos, sin], interleaved=interleaved)
    compare("RotaryEmbedding", [floats(2, 4, 3, 16), np.array([5]), cos, sin], interleaved=interleaved)
    inputs = [floats(2, 3, 48), ids, cos, sin]
    compare("RotaryEmbedding", inputs, interleaved=interleaved, num_heads=2, rotary_embedding_dim=16)


# New tokens, each entry's tokens after the step, and the room in the past cache.
STEPS = {
    "prompt": (5, [5, 5], 0),
    "padded prompt": (5, [5, 3], 0),
    "decoding": (1, [7, 7], 6),
    "ragged decoding": (1, [7, 4], 6),
    "spare room": (1, [7, 4], 12),
    "later prompt": (3, [9], 6),
    "long window": (70, [340], 270),
}
FEATURES = {
    "plain": {},
    "packed": {"do_rotary": 1},
    "rotary": {"do_rotary": 1, "rotary_interleaved": 1, "scale": 0.5, "smooth_softmax": -1},
    "positions": {"do_rotary": 1},
    "window": {"local_window_size": 3, "softcap": 0.75},
    "smooth": {"smooth_softmax": 1},
    "sink and bias": {},
    "weights": {"qk_output": 2},
    "not causal": {"causal": 0},
}


def group_query_inputs(tokens, lengths, room):
    batch = len(lengths)
    fresh = [floats(batch, tokens, heads * 32) for heads in (6, 2, 2)]
    past = [floats(batch, 2, room, 32) for _ in range(2)]
    return [*fresh, *past, int32(lengths) - 1, int32(max(lengths))]


@needs("GroupQueryAttention")
@pytest.mark.parametrize("feature", FEATURES)
@pytest.mark.parametrize("step", STEPS)
def test_group_query_attention(step, feature):
    tokens, lengths, _ = STEPS[step]
    inputs, attributes = group_query_inputs(*STEPS[step]), FEATURES[feature]
    if feature == "packed":
        inputs[:3] = np.concatenate(inputs[:3], -1), None, None
    if "do_rotary" in attributes:
        inputs += [floats(400, 8 if feature == "rotary" else 16) for _ in range(2)]
    if feature == "positions":
        inputs.append(make("int64", (len(lengths), tokens), 0, 399))
    if feature == "sink and bias":
        inputs += [None, None, None, floats(len(lengths), 1, tokens, max(lengths)), floats(6)]

    def without_padding(results):
        y, *caches = results[:3]
        kept = [y[i, :n] for i, n in enumerate(lengths)] + [
            x[i, :, :n] for x in results[1:] for i, n in enumerate(lengths)
        ]
        return [*kept, *(np.array(cache.shape, np.float32) for cache in caches)]

    outputs = 4 if feature == "weights" else 3
    compare("GroupQueryAttention", inputs, outputs, view=without_padding, num_heads=6, kv_num_heads=2, **attributes)


@needs("GroupQueryAttention")
def test_group_query_attention_on_padded_chunks():
    def without_padding(results):
        y, keys, values = results
        return [y[0], y[1, :1], keys[0, :, :9], values[1, :, :3]]

    inputs = group_query_inputs(3, [9, 3], 12) + [None] * 9 + [int32([3, 1])]
    compare("GroupQueryAttention", inputs, 3, view=without_padding, num_heads=6, kv_num_heads=2)


@needs("GroupQueryAttention")
@pytest.mark.parametrize(
    ("changes", "attributes", "code", "cause"),
    [
        ({5: int32([7, 6])}, {}, Code.RUN_FAILED, "entry 0"),
        ({5: int32([6, -(2**31)])}, {}, Code.RUN_FAILED, "entry 1"),
        ({5: int32([6, 40]), 6: int32(41)}, {}, Code.RUN_FAILED, "entry 1"),
        ({6: int32(-1)}, {}, Code.INVALID_MODEL, "total_sequence_length"),
        ({7: floats(4, 16), 8: floats(4, 16)}, {"do_rotary": 1}, Code.RUN_FAILED, "position 6"),
        ({}, {"do_rotary": 1}, Code.INVALID_MODEL, "cosine"),
        ({}, {"kv_num_heads": 2**62}, Code.INVALID_MODEL, "heads"),
        ({}, {"sliding_window_cache": 1}, Code.UNSUPPORTED, "sliding_window_cache"),
        ({}, {"k_quant_type": "PER_TENSOR"}, Code.UNSUPPORTED, "k_quant_type"),
        ({i: np.zeros((2, 2, 6, 32), np.int8) for i in (3, 4)}, {}, Code.UNSUPPORTED, "int8 cache"),
        ({14: floats(32), 15: floats(32)}, {}, Code.UNSUPPORTED, "normalising"),
    ],
)
def test_group_query_attention_refuses(changes, attributes, code, cause):
    inputs = group_query_inputs(*STEPS["decoding"]) + [None] * 9
    inputs = [changes.get(i, x) for i, x in enumerate(inputs)]
    with pytest.raises(TykeError, match=cause) as refusal:
        run_node("GroupQueryAttention", inputs, domain=MICROSOFT, **{"num_heads": 6, "kv_num_heads": 2} | attributes)
    assert refusal.value.code == code


@needs("RotaryEmbedding")
def test_the_domain_need_not_be_imported():
    """ONNX Runtime's transformer optimiser can leave it out."""
    inputs = [floats(1, 3, 4), np.array([0]), floats(3, 2), floats(3, 2)]
    proto, feed = node_model("RotaryEmbedding", inputs, domain=MICROSOFT)
    expected = run(proto, feed)
    del proto.opset_import[1]
    assert_exact(run(proto, feed, strict=False), expected)
    with pytest.raises(TykeError, match="imports no opset"):
        run(proto, feed, strict=True)


@needs("MultiHeadAttention")
@pytest.mark.parametrize("used", [0, 3, 5])
def test_a_cache_with_room_to_spare_equals_its_used_part(used):
    fresh, past = [floats(2, 1, 16) for _ in range(3)], [floats(2, 2, 6, 8) for _ in range(2)]
    common = {"domain": MICROSOFT, "outputs": 3, "num_heads": 2}
    y, *present = run_node("MultiHeadAttention", [*fresh, None, None, None, *past, int32([used])], **common)
    expected = run_node("MultiHeadAttention", [*fresh, None, None, None, *(x[:, :, :used] for x in past)], **common)
    assert [x.shape for x in present] == [x.shape for x in past]
    assert_exact([y, *(x[:, :, : used + 1] for x in present)], expected)
    with pytest.raises(TykeError, match="do not fit a cache of 6"):
        run_node("MultiHeadAttention", [*fresh, None, None, None, *past, int32([6])], **common)
