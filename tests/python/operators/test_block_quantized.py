"""ONNX Runtime's operators on weights quantised in blocks, against NumPy and ONNX Runtime itself."""

import numpy as np
import pytest

from harness import TykeError, assert_close, assert_exact, assert_ulps, node_model, round_to, run, run_onnxruntime, wide

DOMAIN = "com.microsoft"
products = pytest.mark.operators(function=lambda: ["MatMulNBits"])
gathers = pytest.mark.operators(function=lambda: ["GatherBlockQuantized"])


def pack(codes, bits):
    """Packs along the last axis, lowest bits first, up to whole bytes."""
    each = 8 // bits
    padded = np.pad(codes, [(0, 0)] * (codes.ndim - 1) + [(0, -codes.shape[-1] % each)])
    return (padded.reshape(*codes.shape[:-1], -1, each) << np.arange(0, 8, bits)).sum(-1).astype(np.uint8)


def contrib_model(op, inputs, constants, **attributes):
    proto, feed = node_model(op, inputs, domain=DOMAIN, constants=constants, **attributes)
    proto.ir_version, proto.opset_import[0].version = 10, 21
    return proto, feed


class Product:
    """A random MatMulNBits, and what it should give."""

    def __init__(self, rows, k, n, bits=4, block=32, zeros=None, element="float", shuffled=False):
        rng = np.random.default_rng([k, n, bits])
        blocks = -(-k // block)
        a, bias = (round_to(rng.uniform(-1, 1, shape), element) for shape in [(*rows, k), (n,)])
        codes = rng.integers(2**bits, size=(n, blocks * block))
        scales = round_to(rng.uniform(-1, 1, (n, blocks)) / 2**bits, element)
        offsets = rng.integers(2**bits, size=(n, blocks)) if zeros else np.full((n, blocks), 2 ** (bits - 1))
        given = {None: None, "packed": pack(offsets, bits), "float": round_to(offsets, element)}[zeros]
        block_of = (rng.permutation(k) if shuffled else np.arange(k)).astype(np.int32) // block
        weights = (codes[:, :k] - offsets[:, block_of]) * wide(scales)[:, block_of]
        self.inputs = [a, pack(codes, bits).reshape(n, blocks, -1), scales, given, block_of if shuffled else None, bias]
        self.attributes = dict(K=k, N=n, bits=bits, block_size=block)
        self.expected = wide(a) @ weights.T + wide(bias)
        self.magnitude = np.abs(wide(a)) @ np.abs(wide(scales))[:, block_of].T * 2**bits + 1

    def model(self, constants=(1, 2, 3, 4, 5), **changes):
        return contrib_model("MatMulNBits", self.inputs, constants, **self.attributes | changes)


@products
@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize("zeros", [None, "packed", "float"])
@pytest.mark.parametrize("element", ["float", "float16", "bfloat16"])
def test_product_matches_the_dequantised_weights(bits, zeros, element):
    for size in [((1,), 96, 150), ((), 37, 5), ((2, 1), 1100, 64), ((3,), 50, 17), ((2, 7), 800, 90)]:
        for block, constants in [(16, (1, 2, 3)), (32, ()), (256, (1, 2, 3))]:
            product = Product(*size, bits, block, zeros, element)
            assert_ulps(run(*product.model(constants))[0], product.expected, magnitude=product.magnitude)


@products
@pytest.mark.parametrize("rows", [1, 9])
@pytest.mark.parametrize(
    "settings", [{}, dict(zeros="packed"), dict(zeros="float"), dict(bits=8, zeros="packed"), dict(shuffled=True)]
)
def test_product_matches_onnxruntime(rows, settings):
    model = Product((rows,), 160, 70, **settings).model()
    assert_close(run(*model), run_onnxruntime(*model), 1e-4, 1e-4)


@products
@pytest.mark.parametrize("rows", [1, 20])
def test_product_has_the_same_bits_on_any_thread_count(rows):
    model = Product((rows,), 512, 1000).model()
    assert_exact(run(*model, threads=7), run(*model, threads=1))


@products
def test_empty_weights_leave_the_bias():
    product = Product((2,), 32, 3)
    product.inputs[1] = product.inputs[1][:0]
    assert_exact(run(*product.model())[0], np.tile(product.inputs[5], (2, 1)))


@products
@pytest.mark.parametrize("constants", [(), (1, 2, 3)])
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (dict(bits=3), "bits"),
        (dict(bits=8), "B of shape"),
        (dict(block_size=24), "block_size"),
        (dict(block_size=16), "scales"),
        (dict(block_size=2**62), "block_size"),
        (dict(N=2**60), "too many"),
        (dict(K=-1), "negative"),
        (dict(K=63), "must end in K"),
        (dict(weight_prepacked=1), "GPU"),
    ],
)
def test_product_refuses_attributes_that_do_not_fit(constants, changes, cause):
    with pytest.raises(TykeError, match=cause):
        run(*Product((1,), 64, 3).model(constants, **changes))


@products
@pytest.mark.parametrize("block", [-1, 2])
def test_product_refuses_a_block_out_of_range(block):
    product = Product((1,), 64, 3, shuffled=True)
    product.inputs[4][5] = block
    with pytest.raises(TykeError, match="g_idx"):
        run(*product.model())


def gather_model(element, bits, shape, gather_axis, quantize_axis, zeros, indices):
    """A random GatherBlockQuantized, and its whole table dequantised."""
    rng = np.random.default_rng(shape)
    low = -8 if element == "int4" else 0
    blocks = [-(-size // 16) if axis == quantize_axis % len(shape) else size for axis, size in enumerate(shape)]
    codes, offsets = (rng.integers(low, low + 2**bits, each) for each in (shape, blocks))
    scales = rng.uniform(-1, 1, blocks).astype(np.float32)
    if not zeros:
        offsets[...] = 2 ** (bits - 1) if element == "uint8" else 0
    data, given = (pack(x, bits) if element == "uint8" else round_to(x, element) for x in (codes, offsets))
    spread = [np.take(x, np.arange(shape[quantize_axis]) // 16, quantize_axis) for x in (offsets, scales)]
    settings = dict(block_size=16, gather_axis=gather_axis, quantize_axis=quantize_axis)
    inputs = [data, indices, scales, given if zeros else None]
    model = contrib_model(
        "GatherBlockQuantized", inputs, (0, 2, 3), bits=bits if element == "uint8" else None, **settings
    )
    return model, (codes - spread[0]).astype(np.float32) * spread[1]


@gathers
@pytest.mark.parametrize("zeros", [False, True])
@pytest.mark.parametrize(
    ("element", "bits", "shape", "gather_axis", "quantize_axis"),
    [
        ("uint8", 8, (5, 40), 0, 1),
        ("uint8", 4, (5, 304), 0, 1),
        ("uint8", 2, (5, 3, 48), 0, -1),
        ("int4", 4, (5, 37), 0, 1),
        ("uint4", 4, (20, 5, 3), 1, 0),
        ("int4", 4, (3, 35), -1, 1),
        ("float8e4m3fn", 3, (5, 20), 0, 1),
    ],
)
def test_gather_picks_dequantised_slices(zeros, element, bits, shape, gather_axis, quantize_axis):
    indices = np.array([[4, 0], [-2, 1]], np.int32 if zeros else np.int64)
    is_float = element.startswith("float")
    model, table = gather_model(element, bits, shape, gather_axis, quantize_axis, zeros and not is_float, indices)
    assert_exact(run(*model)[0], np.take(table, indices, gather_axis))
    if not is_float:
        assert_close(run(*model), run_onnxruntime(*model), 1e-6, 0)


@gathers
def test_gather_gives_zeros_for_an_index_out_of_range():
    model, table = gather_model("uint8", 4, (5, 32), 0, 1, False, np.array([5, 2, -6, -(2**63)]))
    assert_exact(run(*model)[0], np.where([[False], [True], [False], [False]], table[2], np.float32(0)))


@gathers
def test_gather_refuses_scales_that_do_not_fit():
    inputs = [np.zeros((2, 32), np.uint8), np.array([0]), np.ones((2, 2), np.float32)]
    with pytest.raises(TykeError, match="scales"):
        run(*contrib_model("GatherBlockQuantized", inputs, (), bits=4, block_size=16))
