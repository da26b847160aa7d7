"""The time limit ends a single node that would take hours, in a run and while constants are folded."""

import numpy as np
import pytest

from harness import Code, TykeError, model, node, run

ML, MICROSOFT = {"domain": "ai.onnx.ml"}, {"domain": "com.microsoft"}
BYTE, ONE = np.uint8(1), np.float32(1)
LONG = 2**21


class Filled:
    """An operand that the model makes itself, so that the model stays small."""

    def __init__(self, *shape, value=ONE):
        self.shape, self.value = np.int64(shape), np.asarray(value)


def doubles(*shape):
    return Filled(*shape, value=np.float64(1))


def codes(*shape):
    return Filled(*shape, value=BYTE)


def text(*shape, value):
    return Filled(*shape, value=np.array(value, object))


WINDOW = {"kernel_shape": [LONG // 2]}
SQUARE = {"kernel_shape": [1000, 1000]}
CHAIN = 50_000
TREES = ML | {
    "tree_roots": [0] * CHAIN,
    "nodes_modes": np.zeros(CHAIN, np.uint8),
    "nodes_featureids": [0] * CHAIN,
    "nodes_splits": np.zeros(CHAIN, np.float32),
    **dict.fromkeys(["nodes_truenodeids", "nodes_falsenodeids"], [*range(1, CHAIN), 0]),
    **dict.fromkeys(["nodes_trueleafs", "nodes_falseleafs"], [0] * (CHAIN - 1) + [1]),
    "leaf_targetids": [0],
    "leaf_weights": np.ones(1, np.float32),
}
GRAMS = {"mode": "TF", "min_gram_length": 2, "max_gram_length": 2, "max_skip_count": 2**31}
GRAMS |= {"pool_int64s": [1, 1], "ngram_counts": [0, 0], "ngram_indexes": [0]}

# The operator, its inputs, and its attributes.
SLOW = {
    "float product": ("MatMul", [Filled(64, 1, 8, 4096), Filled(2048, 1, 1, 4096, 8)], {}),
    "double product": ("MatMul", [doubles(64, 1, 8, 4096), doubles(1024, 1, 1, 4096, 8)], {}),
    "byte product": ("MatMulInteger", [codes(4096, 1, 1, 4096), codes(1, 64, 4096, 64)], {}),
    "einsum": ("Einsum", [Filled(1024, 1024)] * 50, {"equation": ",".join(["ab,bc,ca"] * 16) + ",ab,bc->"}),
    "conv": ("Conv", [Filled(1, 2, LONG), Filled(2, 2, LONG // 2)], {}),
    "double conv": ("Conv", [doubles(1, 2, LONG), doubles(2, 2, 2**16)], {}),
    "conv of planes": ("Conv", [Filled(1, 1, LONG), Filled(1, 1, LONG // 2)], {}),
    "byte conv": ("ConvInteger", [codes(1, 2, LONG), codes(2, 2, 2**18)], {}),
    "depthwise byte conv": ("ConvInteger", [codes(1, 1, 2**20), codes(1, 1, 2**19)], {}),
    "transposed conv": ("ConvTranspose", [Filled(1, 1, LONG), Filled(1, 1, 2**15)], {}),
    "causal conv": ("CausalConvWithState", [Filled(1, 1, LONG), Filled(1, 1, LONG)], {"outputs": 2}),
    "max pool": ("MaxPool", [Filled(1, 1, LONG)], WINDOW),
    "strided pool": ("AveragePool", [Filled(1, 1, 4 * LONG)], WINDOW | {"strides": [64]}),
    "pool of rows": ("AveragePool", [Filled(1, 1, LONG, 1)], {"kernel_shape": [LONG // 2, 1]}),
    "pool with indices": ("MaxPool", [Filled(1, 1, 2000, 2000)], SQUARE | {"outputs": 2}),
    "lp pool": ("LpPool", [Filled(1, 1, 2000, 2000)], SQUARE),
    "roi pool": ("MaxRoiPool", [Filled(1, 1, 1, LONG), np.float32([[0, 0, 0, LONG, 0]])], {"pooled_shape": [LONG, 1]}),
    "roi align": (
        "RoiAlign",
        [Filled(1, 1, 4, 4), np.float32([[0, 0, 4, 4]]), np.int64([0])],
        {"output_height": 1000, "output_width": 1000, "sampling_ratio": 1000},
    ),
    "lrn": ("LRN", [Filled(1, LONG, 1, 1)], {"size": LONG}),
    "attention": ("Attention", [Filled(1, 1, LONG, 2)] * 3, {}),
    "linear attention": (
        "LinearAttention",
        [Filled(1, 4096, 4096)] * 3,
        {"q_num_heads": 1, "kv_num_heads": 1, "update_rule": "linear", "outputs": 2},
    ),
    "recurrence": ("RNN", [Filled(4096, 1, 1), Filled(1, 4096, 1), Filled(1, 4096, 4096)], {}),
    "determinant": ("Det", [Filled(5000, 5000)], {}),
    "sum": ("Sum", [Filled(8 * LONG)] * 50_000, {}),
    "boxes": ("NonMaxSuppression", [Filled(1, LONG // 4, 4), Filled(1, 1, LONG // 4), np.int64(LONG)], {}),
    "trees": ("TreeEnsemble", [Filled(1000, 1)], TREES),
    "classes": (
        "LinearClassifier",
        [Filled(2**13, 2**11)],
        ML | {"coefficients": [1.0] * 2**21, "classlabels_ints": list(range(2**10)), "outputs": 2},
    ),
    "n-grams": ("TfIdfVectorizer", [Filled(LONG, value=np.int64(1))], GRAMS),
    "strings": ("Equal", [text(8000, 1, value="a" * 20_000), text(1, 8000, value="a" * 20_000)], {}),
    "tokens": (
        "Tokenizer",
        [text(1, value="a" * LONG)],
        MICROSOFT | {"mark": 0, "mincharnum": 2 * LONG, "pad_value": "", "tokenexp": "a*"},
    ),
}


def slow_model(op, operands, attributes):
    nodes, constants, names = [], {}, {}
    for each in operands:
        if id(each) in names:
            continue
        name = names[id(each)] = f"x{len(names)}"
        if isinstance(each, Filled):
            constants |= {f"{name}_value": each.value, f"{name}_shape": each.shape}
            nodes.append(node("Expand", [f"{name}_value", f"{name}_shape"], [name]))
        else:
            constants[name] = each
    outputs = [f"y{i}" for i in range(attributes.get("outputs", 1))]
    attributes = {name: value for name, value in attributes.items() if name != "outputs"}
    nodes.append(node(op, [names[id(each)] for each in operands], outputs, **attributes))
    return model(nodes, {}, outputs, constants)


@pytest.mark.parametrize("options", [{"passes": "none", "threads": 1}, {"passes": "all", "threads": 2}], ids=str)
@pytest.mark.parametrize("name", SLOW)
def test_a_slow_node_ends(name, options):
    with pytest.raises(TykeError, match="time limit of 300 ms") as refusal:
        run(slow_model(*SLOW[name]), time=300, timeout=20, **options)
    assert refusal.value.code == Code.RUN_FAILED
