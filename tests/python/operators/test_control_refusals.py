"""Bad attributes and inputs given to control flow, sequences, text, classical models and random operators."""

import numpy as np
import pytest

from harness import NOTHING, Code, TykeError, Typed, graph, run_node

LOW, HIGH = -(2**63), 2**63 - 1
X, WORDS, N = np.ones((2, 3), np.float32), np.array(["a", "b"], object), np.int64
EMPTY, ML, TRAINING = Typed([], "seq(float)"), {"domain": "ai.onnx.ml"}, {"domain": "ai.onnx.preview.training"}
SCAN = {"body": graph([], "a,b", "a"), "num_scan_inputs": 2}
TF_IDF = {"mode": "TF", "min_gram_length": 1, "max_gram_length": 2, "max_skip_count": 0, "pool_strings": ["a", "b"]}
TF_IDF |= {"ngram_counts": [0], "ngram_indexes": [0, 1]}
CLASSES = ML | {"classlabels_ints": [0, 1], "outputs": 2}
SVM = CLASSES | {"vectors_per_class": [1, 1], "coefficients": [1.0] * 2, "rho": [0.0], "support_vectors": [1.0] * 6}
LISTED_TREE = ML | {
    "opset": 3,
    "nodes_treeids": [0, 0],
    "nodes_nodeids": [0, 1],
    "nodes_modes": ["BRANCH_LT", "LEAF"],
    "nodes_featureids": [0, 0],
    "nodes_values": [0.0, 0.0],
    "nodes_truenodeids": [1, 0],
    "nodes_falsenodeids": [1, 0],
    "target_treeids": [0],
    "target_nodeids": [1],
    "target_ids": [0],
    "target_weights": [1.0],
}
TREE = ML | {
    "tree_roots": [0],
    "nodes_modes": np.zeros(2, np.uint8),
    "nodes_featureids": [0, 1],
    "nodes_splits": X[0, :2],
    "nodes_truenodeids": [1, 0],
    "nodes_trueleafs": [0, 1],
    "nodes_falsenodeids": [0, 0],
    "nodes_falseleafs": [1, 1],
    "leaf_targetids": [0],
    "leaf_weights": X[0, :1],
    "n_targets": 1,
}

# The operator, its inputs, further arguments, and words of the message.
INVALID = [
    ("If", [np.ones(2, bool)], dict.fromkeys(["then_branch", "else_branch"], graph([], {}, "x", {"x": X})), "scalar"),
    ("Loop", [np.ones(0, N), None, X], {"body": graph([], "i,go,a", "go,a")}, "scalar"),
    ("Loop", [N(1), None, X], {"body": graph([], "i,go", "go")}, "inputs"),
    ("Scan", [X, X.T], SCAN, "different lengths"),
    ("Scan", [X, X], SCAN | {"num_scan_inputs": LOW}, "num_scan_inputs"),
    ("Scan", [X, X], SCAN | {"scan_input_axes": [0, 2]}, "axis 2"),
    ("Scan", [X, X], SCAN | {"scan_output_axes": [LOW]}, "out of range"),
    ("Scan", [X, X], SCAN | {"scan_input_axes": [0]}, "scan input axes"),
    ("Scan", [X, X], SCAN | {"scan_output_directions": [2]}, "direction"),
    ("Scan", [None, X, X[0]], SCAN | {"opset": 8}, "does not start with"),
    ("Scan", [np.ones(3, N), X, X], SCAN | {"opset": 8}, "sequence_lens"),
    ("SequenceInsert", [[X], WORDS], {}, "must be"),
    ("SplitToSequence", [X, N(0)], {}, "positive"),
    ("SplitToSequence", [X, N([1])], {}, "sums to"),
    ("SplitToSequence", [X, N([HIGH, HIGH, 4])], {}, "does not fit"),
    ("SplitToSequence", [X, N([3, -1])], {}, "does not fit"),
    ("ConcatFromSequence", [[X, X.T]], {"axis": 0}, "cannot join"),
    ("ConcatFromSequence", [[X, X[0]]], {"axis": 1}, "cannot join"),
    ("ConcatFromSequence", [[X, X[:1]]], {"axis": 0, "new_axis": 1}, "cannot be joined"),
    ("StringNormalizer", [WORDS[:, None]], {}, "expected"),
    ("RegexFullMatch", [WORDS], {"pattern": "(a"}, "RE2"),
    ("TfIdfVectorizer", [WORDS], TF_IDF | {"ngram_counts": [0, 1]}, "whole n-grams"),
    ("TfIdfVectorizer", [WORDS], TF_IDF | {"ngram_counts": [-1]}, "whole n-grams"),
    ("TfIdfVectorizer", [WORDS], TF_IDF | {"ngram_indexes": [0, -1]}, "out of range"),
    ("TfIdfVectorizer", [WORDS], TF_IDF | {"ngram_indexes": [0]}, "ngram_indexes"),
    ("TfIdfVectorizer", [WORDS], TF_IDF | {"weights": [1.0]}, "weights"),
    ("TfIdfVectorizer", [N([1])], TF_IDF, "pool_int64s"),
    ("RandomNormal", [], {"shape": [2, -1]}, "negative"),
    ("Multinomial", [X[:, :0]], {}, "with a class"),
    ("Multinomial", [X], {"sample_size": -1}, "negative"),
    ("Adagrad", [X[0, 0], N(0), X, X.T, X], TRAINING | {"outputs": 2}, "broadcast"),
    ("Adam", [X[0, 0], N(0), X, X, X, X, X], TRAINING | {"outputs": 3}, "n tensors"),
    ("Scaler", [X], ML | {"offset": [1.0, 2.0], "scale": [1.0]}, "offset"),
    ("Imputer", [X], ML | {"imputed_value_int64s": [1]}, "imputed_value_floats"),
    ("Imputer", [np.int32([1])], ML | {"imputed_value_int64s": [HIGH]}, "does not fit"),
    ("FeatureVectorizer", [X, X.T], ML, "rows"),
    ("FeatureVectorizer", [X], ML | {"inputdimensions": [-1]}, "out of range"),
    ("OneHotEncoder", [WORDS], ML | {"cats_int64s": [1]}, "categories"),
    ("LabelEncoder", [WORDS], ML | {"keys_strings": ["a"], "values_int64s": [1, 2]}, "1 keys, but 2"),
    ("LabelEncoder", [WORDS], ML | {"keys_floats": [1.0], "values_int64s": [1]}, "keys are float"),
    ("LabelEncoder", [X], ML | {"keys_floats": [1.0], "values_int64s": [1], "default_tensor": WORDS[:1]}, "default"),
    ("DictVectorizer", [{"a": X[0, 0]}], ML | {"int64_vocabulary": [1]}, "vocabulary"),
    ("ZipMap", [X], ML | {"classlabels_int64s": [1, 2]}, "2 labels for 3"),
    ("ZipMap", [X], ML | {"classlabels_int64s": [1, 2, 1]}, "twice"),
    ("LinearRegressor", [X], ML | {"coefficients": [1.0] * 3, "targets": HIGH}, "coefficients"),
    ("LinearClassifier", [X], CLASSES | {"coefficients": [1.0] * 5}, "coefficients"),
    ("SVMRegressor", [X], ML | {"coefficients": [1.0], "n_supports": -1}, "support vectors"),
    ("SVMClassifier", [X], SVM | {"vectors_per_class": [3, -1]}, "vectors_per_class"),
    ("SVMClassifier", [X], SVM | {"rho": None}, "rho"),
    ("SVMClassifier", [X], SVM | {"prob_a": [1.0]}, "prob_b"),
    ("SVMClassifier", [X.T], SVM, "support_vectors"),
    ("TreeEnsembleRegressor", [X], LISTED_TREE | {"nodes_truenodeids": [0, 0]}, "cycle"),
    ("TreeEnsembleRegressor", [X], LISTED_TREE | {"nodes_truenodeids": [2, 0]}, "no node 2"),
    ("TreeEnsembleRegressor", [X], LISTED_TREE | {"nodes_treeids": [0, 1]}, "no node 1"),
    ("TreeEnsembleRegressor", [X], LISTED_TREE | {"nodes_nodeids": [0, 0]}, "twice"),
    ("TreeEnsembleRegressor", [X], LISTED_TREE | {"nodes_featureids": [3, 0]}, "need 4 features"),
    ("TreeEnsembleRegressor", [X], LISTED_TREE | {"nodes_featureids": [-1, 0]}, "feature id"),
    ("TreeEnsembleRegressor", [X], LISTED_TREE | {"nodes_values": [0.0]}, "different lengths"),
    ("TreeEnsembleRegressor", [X], LISTED_TREE | {"nodes_modes": ["BRANCH", "LEAF"]}, "unknown"),
    ("TreeEnsembleRegressor", [X], LISTED_TREE | {"target_ids": [-1]}, "target -1"),
    ("TreeEnsembleRegressor", [X], LISTED_TREE | {"base_values": [0.0, 1.0]}, "base values"),
    ("TreeEnsemble", [X], TREE | {"nodes_trueleafs": [0, 0]}, "cycle"),
    ("TreeEnsemble", [X], TREE | {"tree_roots": [2]}, "node 2"),
    ("TreeEnsemble", [X], TREE | {"nodes_falsenodeids": [0, -1]}, "leaf -1"),
    ("TreeEnsemble", [X], TREE | {"leaf_targetids": [1]}, "target 1"),
    ("TreeEnsemble", [X], TREE | {"leaf_weights": WORDS[:1]}, "numbers"),
    ("TreeEnsemble", [X], TREE | {"nodes_modes": np.uint8([0, 6])}, "no set"),
    ("TreeEnsemble", [X], TREE | {"nodes_modes": np.uint8([0, 7])}, "unknown"),
    ("TreeEnsemble", [X], TREE | {"n_targets": -1}, "negative"),
]

FAILING = [
    ("Scan", [N([1, 4]), X, X], SCAN | {"opset": 8}, "sequence length"),
    ("SequenceMap", [[X], [X, X]], {"body": SCAN["body"]}, "different lengths"),
    ("SequenceAt", [[X], N(1)], {}, "position 1"),
    ("SequenceAt", [[X], N(LOW)], {}, "out of range"),
    ("SequenceInsert", [[X], X, N(2)], {}, "position 2"),
    ("SequenceErase", [EMPTY], {}, "out of range"),
    ("SplitToSequence", [np.ones((2**40, 0), np.float32)], {}, "memory"),
    ("ConcatFromSequence", [EMPTY], {"axis": 0}, "empty"),
    ("OptionalGetElement", [Typed(NOTHING, "optional(float)")], {}, "empty"),
    ("TfIdfVectorizer", [WORDS], TF_IDF | {"ngram_indexes": [0, 2**40]}, "memory"),
    ("RandomUniform", [], {"shape": [2**40]}, "memory"),
    ("Multinomial", [X * np.nan], {}, "NaN"),
    ("Dropout", [X, X[0, 0], np.True_], {}, "ratio"),
    ("ArrayFeatureExtractor", [X, N([3])], ML, "index 3"),
    ("OneHotEncoder", [WORDS], ML | {"cats_strings": ["a"], "zeros": 0}, "no category"),
    ("CastMap", [{1: X[0, 0]}], ML | {"map_form": "SPARSE"}, "key 1"),
    ("CastMap", [{1: WORDS[0, ...]}], ML, "not a number"),
    ("TreeEnsemble", [X], TREE | {"n_targets": 2**40}, "memory"),
]


@pytest.mark.parametrize(
    ("code", "op", "inputs", "arguments", "words"),
    [
        pytest.param(
            code, *case, id=f"{case[0]}: {case[3]}", marks=pytest.mark.operators(function=lambda op=case[0]: [op])
        )
        for code, cases in [(Code.INVALID_MODEL, INVALID), (Code.RUN_FAILED, FAILING)]
        for case in cases
    ],
)
def test_refusal(code, op, inputs, arguments, words):
    with pytest.raises(TykeError, match=words) as refusal:
        run_node(op, inputs, **arguments)
    assert refusal.value.code == code
