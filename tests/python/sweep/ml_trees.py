"""The tree ensembles of ai.onnx.ml, against a walk of random trees."""

import itertools
import operator
from dataclasses import dataclass, field

import numpy as np

from sweep import Case, round_to, sweep, wide

from .ml_models import TRANSFORMS, class_labels, weights

# Both in the order of their numbers.
MODES = {
    "BRANCH_LEQ": operator.le,
    "BRANCH_LT": operator.lt,
    "BRANCH_GTE": operator.ge,
    "BRANCH_GT": operator.gt,
    "BRANCH_EQ": operator.eq,
    "BRANCH_NEQ": operator.ne,
    "BRANCH_MEMBER": lambda x, split: x in (split, split + 1),
}
AGGREGATES = {
    "AVERAGE": lambda votes, trees: sum(votes) / trees,
    "SUM": lambda votes, trees: sum(votes),
    "MIN": lambda votes, trees: min(votes, default=0),
    "MAX": lambda votes, trees: max(votes, default=0),
}
WIDTH = 4


@dataclass(eq=False)
class Node:
    mode: str = "LEAF"
    feature: int = 0
    split: float = 0.0
    true_if_missing: int = 0
    children: tuple = ()  # for false and for true
    votes: dict = field(default_factory=dict)

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def votes_for(self, row):
        if not self.children:
            return self.votes
        x = row[self.feature]
        return self.children[self.true_if_missing if np.isnan(x) else int(MODES[self.mode](x, self.split))].votes_for(
            row
        )


def random_tree(make, depth, modes, targets, votes, least_weight=-1):
    rng = make.rng
    if depth == 0:
        chosen = rng.permutation(targets)[:votes].tolist()
        return Node(votes={target: max(weights(make, 1).item() / 2, least_weight) for target in chosen})
    children = tuple(random_tree(make, depth - 1, modes, targets, votes, least_weight) for _ in range(2))
    mode, split = list(MODES)[rng.integers(modes)], float(rng.integers(-2, 3) / 2)
    return Node(mode, int(rng.integers(WIDTH)), split, int(rng.integers(2)), children)


def rows_of(make, element, count):
    """Values that often equal a split, or are missing."""
    choices = [-1, 0, 1, 2] + ([-0.5, 0.5, np.nan] if element.is_float else [])
    x = round_to(make.rng.choice(choices, (count, WIDTH)), element)
    return x, wide(x).astype(np.float64)


def scores_of(trees, rows, targets, aggregate="SUM"):
    scores = np.zeros((len(rows), targets))
    for i, row in enumerate(rows):
        leaves = [tree.votes_for(row) for tree in trees]
        for target in range(targets):
            scores[i, target] = AGGREGATES[aggregate]([leaf[target] for leaf in leaves if target in leaf], len(trees))
    return scores


def settings(make):
    """Each aggregate and each transform, with the number of rows."""
    transforms = list(TRANSFORMS) if make.thorough else ["NONE", "SOFTMAX"]
    return zip(itertools.cycle(AGGREGATES), transforms, itertools.cycle([70, 9, 33, 1]), strict=False)


def as_lists(make, version, trees, prefix, base):
    """The older operators' attributes, with the nodes in no order. From version 3, numbers come as double tensors."""
    ids = {node: (7 * t, i) for t, tree in enumerate(trees) for i, node in enumerate(tree.walk())}
    nodes = make.rng.permutation(list(ids)).tolist()
    votes = [(*ids[node], target, weight) for node in nodes for target, weight in node.votes.items()]
    lists = {
        "nodes_treeids": [ids[node][0] for node in nodes],
        "nodes_nodeids": [ids[node][1] for node in nodes],
        "nodes_modes": [node.mode for node in nodes],
        "nodes_featureids": [node.feature for node in nodes],
        "nodes_values": [node.split for node in nodes],
        "nodes_hitrates": [1.0] * len(nodes),
        "nodes_missing_value_tracks_true": [node.true_if_missing for node in nodes],
        "nodes_falsenodeids": [ids[node.children[0]][1] if node.children else 0 for node in nodes],
        "nodes_truenodeids": [ids[node.children[1]][1] if node.children else 0 for node in nodes],
        "base_values": base,
    }
    for name, column in zip(["treeids", "nodeids", "ids", "weights"], zip(*votes, strict=True), strict=True):
        lists[f"{prefix}_{name}"] = list(column)
    for name in ["nodes_values", "nodes_hitrates", "base_values", f"{prefix}_weights"] if version >= 3 else []:
        lists[f"{name}_as_tensor"] = np.array(lists.pop(name))
    return lists


@sweep("TreeEnsembleRegressor")
def tree_ensemble_regressor(make, version, T):
    for aggregate, transform, count in settings(make):
        trees = [random_tree(make, depth, 6, 3, 2) for depth in (3, 0, 4)]
        (x, rows), base = rows_of(make, T, count), [0.5, 0.0, 0.25]
        y = TRANSFORMS[transform](scores_of(trees, rows, 3, aggregate) + base)
        attributes = as_lists(make, version, trees, "target", base)
        yield Case([x], y, n_targets=3, aggregate_function=aggregate, post_transform=transform, **attributes)
    yield Case([x[:0]], y[:0], n_targets=3, **attributes)
    if T.name == "int64":
        trees = [Node("BRANCH_LEQ", 0, 2.0**60, 0, (Node(votes={0: 1.0}), Node(votes={0: 2.0})))]
        attributes = as_lists(make, version, trees, "target", [0.0])
        yield Case([[[2**60], [2**60 + 1]]], np.array([[2.0], [1.0]]), n_targets=1, **attributes)


@sweep("TreeEnsembleClassifier")
def tree_ensemble_classifier(make, version, T1, T2):
    def case(trees, base, scores, transform):
        labels, attributes = class_labels(T2, scores.shape[1], "int64s")
        attributes |= as_lists(make, version, trees, "class", base)
        return Case(
            [x], [labels[scores.argmax(1)], TRANSFORMS[transform](scores)], post_transform=transform, **attributes
        )

    for _, transform, count in settings(make):
        trees = [random_tree(make, depth, 6, 3, 2) for depth in (3, 0, 4)]
        (x, rows), base = rows_of(make, T1, count), [0.5, 0.0, 0.25]
        yield case(trees, base, scores_of(trees, rows, 3) + base, transform)
    for least_weight, transform in [(0.125, "NONE"), (-1, "LOGISTIC")]:
        trees = [random_tree(make, 3, 6, 1, 1, least_weight) for _ in range(3)]
        shared = scores_of(trees, rows, 1) + 0.0625
        yield case(trees, [0.0625], np.hstack([1 - shared if transform == "NONE" else -shared, shared]), transform)


@sweep("TreeEnsemble")
def tree_ensemble(make, T):
    for aggregate, transform, count in settings(make):
        trees = [random_tree(make, depth, 7, 3, 1) for depth in (3, 1, 4)]
        nodes = make.rng.permutation([node for tree in trees for node in tree.walk()]).tolist()
        branches, leaves = [node for node in nodes if node.children], [node for node in nodes if not node.children]
        for leaf in leaves:
            leaf.votes = {target: wide(round_to(weight, T)).item() for target, weight in leaf.votes.items()}
        members = [
            value for node in branches if node.mode == "BRANCH_MEMBER" for value in (node.split, node.split + 1, np.nan)
        ]
        attributes = {
            "tree_roots": [branches.index(tree) for tree in trees],
            "nodes_modes": np.array([list(MODES).index(node.mode) for node in branches], np.uint8),
            "nodes_featureids": [node.feature for node in branches],
            "nodes_splits": round_to([node.split for node in branches], T),
            "nodes_missing_value_tracks_true": [node.true_if_missing for node in branches],
            "membership_values": round_to(members, T) if members else None,
            "leaf_targetids": [target for leaf in leaves for target in leaf.votes],
            "leaf_weights": round_to([weight for leaf in leaves for weight in leaf.votes.values()], T),
            "aggregate_function": list(AGGREGATES).index(aggregate),
            "post_transform": list(TRANSFORMS).index(transform),
        }
        for side, name in enumerate(["false", "true"]):
            children = [node.children[side] for node in branches]
            attributes[f"nodes_{name}leafs"] = [int(not child.children) for child in children]
            attributes[f"nodes_{name}nodeids"] = [
                (branches if child.children else leaves).index(child) for child in children
            ]
        x, rows = rows_of(make, T, count)
        y = TRANSFORMS[transform](scores_of(trees, rows, 3, aggregate))
        yield Case([x], y, magnitude=1.0, n_targets=3, **attributes)
