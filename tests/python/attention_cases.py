"""Attention in the forms that exporters give it, and near misses, each with the operators that must be left of it."""

import numpy as np
from onnx import TensorProto

from pass_cases import Net, extent

CASES = {}
BATCH, QUERIES, KEYS = ("batch", 2), ("queries", 7), ("keys", 19)
LOWEST = float(np.finfo(np.float32).min)
SWAP = [0, 1, 3, 2]


class AttentionNet(Net):
    def fed(self, value, *axes):
        """An input with this value, whose axes are declared as `input` does."""
        name = self.input(*(axes or value.shape))
        self.inputs[name] = value
        return name

    def flags(self, *axes):
        name = self.input(*axes)
        self.inputs[name] = self.inputs[name] > -0.4
        return name

    def shape(self, *parts):
        """A computed shape. A part is a number, or a value and one of its axes."""
        return self.Concat(*([each] if isinstance(each, int) else extent(self, *each) for each in parts), axis=0)

    def operands(self, queries=QUERIES, keys=KEYS):
        return self.input(BATCH, 2, queries, 4), self.input(BATCH, 2, keys, 4), self.input(BATCH, 2, keys, 6)

    def scores(self, q, k):
        return self.MatMul(q, self.Transpose(k, perm=SWAP))

    def attend(self, scores, v):
        return self.MatMul(self.Softmax(scores, axis=-1), v)

    def without_nan(self, weights, replacement=0.0):
        return self.Where(self.IsNaN(weights), replacement, weights)

    def positions(self, x, axis, new_axes):
        return self.Unsqueeze(self.Range(0, self.Gather(self.Shape(x), axis), 1), new_axes)


def case(left, variants=(None,), **settings):
    """Registers a builder, once for each variant. `left` omits the operators that only compute shapes."""

    def register(build):
        for variant in variants:
            arguments = () if variant is None else (variant,)
            name = "-".join([build.__name__, *map(str, arguments)])
            CASES[name] = (lambda net, a=arguments: build(net, *a), left, settings)
        return build

    return register


# Broadcasting

# The open extents of Q (batch, heads, length), of K and V (batch, heads, length) and of the mask.
BROADCASTS = {
    "shared_keys": [(3, 2, 5), (1, 2, 6), (1, 2, 6), (1, 1, 1, 6)],
    "shared_queries": [(1, 1, 5), (3, 2, 6), (3, 2, 6), (1, 1, 5, 6)],
    "one_head_of_keys": [(3, 2, 5), (3, 1, 6), (3, 1, 6), (3, 1, 1, 1)],
    "keys_and_values_differ": [(3, 2, 5), (1, 2, 6), (3, 1, 6), (1, 2, 5, 1)],
    "values_widen": [(1, 1, 5), (1, 1, 6), (3, 2, 6), (1, 1, 5, 6)],
    "mask_widens_stack": [(1, 1, 5), (1, 1, 6), (1, 1, 6), (3, 2, 5, 6)],
    "mask_widens_queries": [(3, 2, 1), (3, 2, 6), (3, 2, 6), (1, 1, 9, 6)],
    "mask_widens_keys": [(3, 2, 9), (3, 2, 1), (3, 2, 20), (1, 1, 9, 20)],
    "mask_widens_keys_of_one_query": [(3, 2, 1), (3, 2, 1), (3, 2, 20), (1, 1, 1, 20)],
}


@case("Attention", variants=[f"{name}-{masking}" for name in BROADCASTS for masking in ("add", "where", "weights")])
def broadcast(n, variant):
    name, masking = variant.split("-")
    *operands, mask = (
        [(f"open{i}{j}", size) for j, size in enumerate(each)] for i, each in enumerate(BROADCASTS[name])
    )
    q, k, v = (n.input(*axes, 4) for axes in operands)
    scores = n.scores(q, k)
    scores = n.Where(n.flags(*mask), scores, -3.0) if masking == "where" else n.Add(scores, n.input(*mask))
    weights = n.Softmax(scores)
    return [n.MatMul(weights, v), weights] if masking == "weights" else n.MatMul(weights, v)


@case("Attention")
def operands_of_different_ranks(n):
    return n.attend(n.MatMul(n.input(5, 4), n.Transpose(n.input(2, 6, 4), perm=[0, 2, 1])), n.input(3, 1, 6, 4))


@case("Attention")
def one_head_with_a_mask_for_each_entry(n):
    x = n.input(BATCH, KEYS, 4)
    return n.attend(n.Add(n.MatMul(x, n.Transpose(x, perm=[0, 2, 1])), n.input(BATCH, 1, KEYS)), x)


# NaN


@case("Attention", variants=["masked_rows", "nan_scores", "infinite_values", "reported"])
def nan_weights_become_zeros(n, form):
    q, k, v = n.operands(keys=("keys", 300))
    mask = n.flags(BATCH, 1, QUERIES, ("keys", 300))
    n.inputs[mask][:, :, 2] = False
    if form != "masked_rows":
        n.inputs[q][0, 0, 3:5, 0] = np.nan, np.inf
    if form == "infinite_values":
        n.inputs[v][0, 0, 280, 1] = np.inf
    weights = n.without_nan(n.Softmax(n.Add(n.scores(q, k), n.Where(mask, 0.0, -np.inf))))
    return [n.MatMul(weights, v), weights] if form == "reported" else n.MatMul(weights, v)


@case("Attention")
def nan_weights_stay(n):
    q, k, v = n.operands()
    mask = n.flags(QUERIES, KEYS)
    n.inputs[mask][2] = False
    return n.attend(n.Where(mask, n.scores(q, k), -np.inf), v)


@case("FusedMatMul Softmax IsNaN Where MatMul", variants=["another_number", "other_weights", "reported_before"])
def almost_nan_to_zero(n, fault):
    q, k, v = n.operands()
    weights = n.Softmax(n.scores(q, k))
    tested = n.input(1, 1, 1, 1) if fault == "other_weights" else weights
    y = n.MatMul(n.Where(n.IsNaN(tested), 0.5 if fault == "another_number" else 0.0, weights), v)
    return [y, weights] if fault == "reported_before" else y


# Masks and biases


def causal(n, q, k):
    return n.LessOrEqual(n.positions(k, 2, [0, 1, 2]), n.positions(q, 2, [0, 1, 3]))


def triangle(n, q, k, *diagonal, upper):
    filler = np.array([-np.inf if upper else 1], n.dtype)
    return n.Trilu(n.ConstantOfShape(n.shape((q, 2), (k, 2)), value=filler), *diagonal, upper=upper)


def padding(n, k):
    """[batch, 1, 1, keys], as int64."""
    batch, _, keys, _ = n.axes[k]
    lengths = np.array([[keys[1]], [keys[1] - 3]])[: batch[1]]
    return n.Unsqueeze(n.fed((np.arange(keys[1]) < lengths).astype(np.int64), batch, keys), [1, 2])


def expanded_padding(n, s, q, k):
    """As transformers 4 writes it."""
    spread = n.Expand(padding(n, k), n.shape((q, 0), 1, (q, 2), (k, 2)))
    inverted = n.Sub(1.0, n.Cast(spread, to=TensorProto.FLOAT))
    return n.Add(s, n.Where(n.Cast(inverted, to=TensorProto.BOOL), LOWEST, inverted))


def causal_and_padding(n, s, q, k):
    """As transformers 5 writes it."""
    visible = n.And(n.And(np.array(True), causal(n, q, k)), n.fed(np.ones(n.axes[k][2][1], bool), n.axes[k][2]))
    return n.Add(s, n.Where(n.Expand(visible, n.shape((q, 0), 1, (q, 2), (k, 2))), 0.0, LOWEST))


def sliding_window(n, s, q, k):
    keys, queries = n.positions(k, 2, [0]), n.positions(q, 2, [1])
    return n.Where(n.Or(n.Greater(keys, queries), n.Not(n.GreaterOrEqual(keys, n.Sub(queries, 3)))), -np.inf, s)


# Each takes the net, the scores, Q and K, and has no input with an element for each query and key.
SMALL_MASKS = {
    "none": lambda n, s, q, k: s,
    "padding_added": lambda n, s, q, k: n.Add(s, n.input(1, 1, 1, n.axes[k][2])),
    "padding_by_where": lambda n, s, q, k: n.Where(n.flags(1, 1, 1, n.axes[k][2]), s, LOWEST),
    "padding_expanded": expanded_padding,
    "padding_expanded_to_scores": lambda n, s, q, k: n.Where(
        n.Expand(n.Equal(padding(n, k), 0), n.Shape(s)), LOWEST, s
    ),
    "causal_by_where": lambda n, s, q, k: n.Where(causal(n, q, k), s, -np.inf),
    "causal_and_padding": causal_and_padding,
    "causal_upper_triangle": lambda n, s, q, k: n.Add(triangle(n, q, k, 1, upper=1), s),
    "causal_lower_triangle": lambda n, s, q, k: n.Where(n.Equal(triangle(n, q, k, upper=0), 0.0), -np.inf, s),
    "sliding_window": sliding_window,
}


@case("Attention", variants=[f"{name}-{size}" for name in SMALL_MASKS for size in ("stored", "streamed")])
def mask(n, variant):
    """The kernel stores a small mask that heads share, and computes any other as it goes."""
    name, size = variant.split("-")
    batch, heads = (BATCH, 2) if size == "stored" else (("batch", 1), 1)
    q, k, v = (n.input(batch, heads, length, 4) for length in (QUERIES, ("keys", 300), ("keys", 300)))
    return n.attend(SMALL_MASKS[name](n, n.scores(q, k), q, k), v)


@case("Attention", variants=["float32", "float64", "float16"])
def bias_and_several_masks(n, dtype):
    n.dtype = np.dtype(dtype)
    q, k, v = n.operands()
    scores = n.Add(n.Div(n.scores(q, k), 2.0), n.input(1, 2, QUERIES, KEYS))
    scores = n.Where(n.flags(QUERIES, KEYS), -100.0, n.Add(n.input(BATCH, 1, 1, KEYS), scores))
    return n.attend(n.Max(n.Mul(scores, 0.5), -1.0), v)


@case("Attention")
def a_bias_under_a_mask(n):
    q, k, v = n.operands()
    return n.attend(n.Add(n.scores(q, k), n.Where(causal(n, q, k), n.input(1, 2, QUERIES, KEYS), LOWEST)), v)


@case("Attention FusedMatMul")
def a_bias_from_a_product(n):
    q, k, v = n.operands(keys=19)
    return n.attend(n.Add(n.scores(q, k), n.Mul(n.MatMul(q, n.weights(4, 19)), 0.5)), v)


@case("Attention")
def capped_scores(n):
    q, k, v = n.operands()
    return n.attend(n.Add(n.Mul(n.Tanh(n.Div(n.scores(q, k), 0.7)), 0.7), n.input(KEYS)), v)


@case("Attention")
def positions_that_no_float_holds(n):
    q, k, v = n.operands()
    keys, queries = n.fed(2**60 + np.arange(19)), n.fed(2**60 + np.arange(1, 8)[:, None])
    return n.attend(n.Where(n.Less(keys, queries), n.scores(q, k), -np.inf), v)


@case("Attention")
def a_triangle_that_is_broadcast(n):
    q, k, v = n.operands()
    return n.attend(n.Add(n.scores(q, k), n.Trilu(n.input(QUERIES, ("one", 1)), -3)), v)


@case("Attention " + "Mul " * 8)
def a_long_mask_is_taken_in_as_far_as_it_fits(n):
    q, k, v = n.operands()
    bias = n.input(QUERIES, KEYS)
    for _ in range(30):
        bias = n.Mul(bias, 1.01)
    return n.attend(n.Add(n.scores(q, k), bias), v)


@case("FusedMatMul Greater Where Softmax MatMul")
def a_mask_that_reads_the_scores(n):
    q, k, v = n.operands()
    scores = n.scores(q, k)
    return n.attend(n.Where(n.Greater(scores, 0.0), scores, -1.0), v)


@case("FusedMatMul Softmax MatMul", variants=["scores", "their_shape", "mask_of_five_axes"])
def scores_that_must_be_stored(n, reason):
    q, k, v = n.operands()
    scores = n.scores(q, k)
    if reason == "mask_of_five_axes":
        return n.attend(n.Add(scores, n.input(3, 1, 1, 1, KEYS)), v)
    return [n.attend(scores, v), scores if reason == "scores" else n.Shape(scores)]


@case("MatMul Softmax MatMul")
def two_layers_with_weights(n):
    return n.attend(n.MatMul(n.input(BATCH, 3, 4), n.weights(4, 5)), n.weights(5, 4))


# Scales and types


@case("Attention Mul Mul", dtype=np.float64)
def scales_that_no_float_holds(n):
    q, k, v = n.operands()
    return n.attend(n.Mul(n.scores(n.Mul(q, 0.3), n.Mul(k, 0.3)), 0.7), v)


@case("Attention", variants=["plain", "float_mask", "nan_to_zero"], dtype=np.float16)
def softmax_in_float(n, form):
    q, k, v = n.operands()
    scores = n.Cast(n.Add(n.scores(q, k), n.input(QUERIES, KEYS)), to=TensorProto.FLOAT)
    if form == "float_mask":
        scores = n.Add(scores, n.Where(n.flags(QUERIES, KEYS), np.float32(0), np.float32(LOWEST)))
    weights = n.Cast(n.Softmax(scores), to=TensorProto.FLOAT16)
    return n.MatMul(n.without_nan(weights) if form == "nan_to_zero" else weights, v)


@case("FusedMatMul Cast Softmax Cast MatMul", variants=[TensorProto.DOUBLE, TensorProto.FLOAT16])
def softmax_of_floats_in_another_type(n, to):
    q, k, v = n.operands()
    return n.MatMul(n.Cast(n.Softmax(n.Cast(n.scores(q, k), to=to)), to=TensorProto.FLOAT), v)


# Layouts


def split(n, x, heads=2, perm=(0, 2, 1, 3)):
    return n.Transpose(n.Reshape(x, n.shape((x, 0), (x, 1), heads, 4)), perm=perm)


def merge(n, y, like, hidden=8):
    return n.Reshape(n.Transpose(y, perm=[0, 2, 1, 3]), n.shape((like, 0), (like, 1), hidden))


@case("Attention")
def as_pytorch_exports_it(n):
    x = n.input(BATCH, KEYS, 8)
    q, k, v = (split(n, each) for each in (x, n.input(BATCH, KEYS, 8), x))
    k = n.Reshape(n.Transpose(n.Reshape(k, n.shape(-1, (k, 2), 4)), perm=[0, 2, 1]), n.shape((k, 0), 2, 4, (k, 2)))
    scores = n.Add(n.MatMul(n.Mul(q, 0.7), n.Mul(k, 0.7)), n.Where(n.flags(BATCH, 1, KEYS, KEYS), 0.0, LOWEST))
    return merge(n, n.MatMul(n.without_nan(n.Softmax(scores)), v), x)


@case("Attention Reshape")
def a_merge_that_may_mix_entries_stays(n):
    x = n.input(("batch", 1), KEYS, 8)
    scores = n.Add(n.scores(split(n, x), split(n, x)), n.input(("masks", 3), 1, 1, KEYS))
    return merge(n, n.attend(scores, split(n, x)), x, hidden=-1)


@case("Attention", variants=["float32", "float64", "float16"])
def keys_that_come_transposed(n, dtype):
    n.dtype = np.dtype(dtype)
    k, v = n.input(BATCH, 2, 4, KEYS), n.input(BATCH, 2, KEYS, 4)
    return n.attend(n.MatMul(n.input(BATCH, 2, 1, 4), k), v)


@case("Attention", variants=[3, 4])
def the_sequence_first(n, rank):
    q, k, v = (n.input(length, *[BATCH, 2][: rank - 2], 4) for length in (QUERIES, KEYS, KEYS))
    stack = list(range(1, rank - 1))
    scores = n.MatMul(n.Transpose(q, perm=[*stack, 0, rank - 1]), n.Transpose(k, perm=[*stack, rank - 1, 0]))
    y = n.attend(scores, n.Transpose(v, perm=[*stack, 0, rank - 1]))
    return n.Transpose(y, perm=[rank - 2, *range(rank - 2), rank - 1])


@case("Attention Transpose Transpose")
def transposes_of_the_last_axis_stay(n):
    q, k, v = n.input(2, 2, 4, 5), n.input(2, 2, 6, 4), n.input(2, 2, 6, 3)
    return n.Transpose(n.attend(n.scores(n.Transpose(q, perm=SWAP), k), v), perm=SWAP)


def repeat(n, x, axis=2):
    """Two heads become six."""
    copies = [(x, 0), 2, (x, 2), 4]
    copies.insert(axis, 3)
    return n.Reshape(n.Expand(n.Unsqueeze(x, [axis]), n.shape(*copies)), n.shape((x, 0), 6, (x, 2), 4))


@case("Attention", variants=[13, 17])
def grouped_queries(n, opset):
    n.opset = opset
    q, k, v = n.input(BATCH, 6, QUERIES, 4), n.input(BATCH, 2, KEYS, 4), n.input(BATCH, 2, KEYS, 4)
    return n.attend(n.Add(n.scores(q, repeat(n, k)), n.input(6, 1, KEYS)), repeat(n, v))


@case("Attention Expand Reshape Expand Reshape", variants=["in_turn", "keys_alone"])
def heads_repeated_in_another_way(n, fault):
    q, k, v = n.input(BATCH, 6, QUERIES, 4), n.input(BATCH, 2, KEYS, 4), n.input(BATCH, 2, KEYS, 4)
    return n.attend(n.scores(q, repeat(n, k, 1 if fault == "in_turn" else 2)), repeat(n, v, 1))


def fold(n, x):
    return n.Reshape(x, n.shape(-1, (x, 2), 4))


@case("Attention", variants=["by_head", "folded"])
def heads_folded_into_the_batch(n, masking):
    x = n.input(BATCH, 5, 8)
    rows = fold(n, split(n, x))
    scores = n.MatMul(fold(n, split(n, n.Mul(x, 0.5))), n.Transpose(rows, perm=[0, 2, 1]))
    if masking == "by_head":
        scores = n.Add(n.Reshape(scores, n.shape((x, 0), 2, 5, 5)), n.input(BATCH, 1, 5, 5))
        scores = n.Reshape(scores, n.Concat(n.Mul(extent(n, x, 0), 2), [5, 5], axis=0))
    else:
        scores = n.Add(scores, n.input(("rows", 4), 1, 5))
    return merge(n, n.Reshape(n.attend(scores, rows), n.shape((x, 0), 2, 5, 4)), x)


@case("Attention")
def folded_operands_with_a_mask_by_head(n):
    x = n.input(6, 5, 4)
    scores = n.Reshape(n.MatMul(x, n.Transpose(x, perm=[0, 2, 1])), [3, 2, 5, 5])
    return n.attend(n.Reshape(n.Where(n.flags(3, 1, 1, 5), scores, -9.0), [6, 5, 5]), x)


@case("Reshape Attention")
def shifted_windows(n):
    """As in Swin: a bias for each head, and a mask for each of an image's four windows."""
    x = n.Reshape(n.input(BATCH, 4, 3, 5, 4), [-1, 3, 5, 4])
    scores = n.Reshape(n.Add(n.scores(x, x), n.weights(1, 3, 5, 5)), [-1, 4, 3, 5, 5])
    return n.attend(n.Reshape(n.Add(scores, n.weights(1, 4, 1, 5, 5)), [-1, 3, 5, 5]), x)


@case("FusedMatMul Reshape Softmax MatMul", variants=["matrices_cut", "heads_exchanged"])
def almost_restacked(n, fault):
    x = n.input(2, 3, 4, 4)
    if fault == "matrices_cut":
        return n.attend(n.Reshape(n.scores(x, x), [2, 3, 2, 8]), n.input(2, 3, 8, 4))
    return n.attend(n.Reshape(n.scores(x, x), [3, 2, 4, 4]), n.input(3, 2, 4, 4))
