"""scikit-learn's models, as skl2onnx exports them. Both are imported where they are used, since that takes seconds."""

from typing import Any

import numpy as np
import onnx


def _table() -> tuple[np.ndarray, np.ndarray]:
    from sklearn.datasets import make_classification

    rows, classes = make_classification(6000, 40, n_informative=20, n_classes=3, random_state=0)
    return rows.astype(np.float32), classes


def table_rows() -> dict[str, np.ndarray]:
    """1,000 rows that the models were not fitted to."""
    return {"X": _table()[0][5000:]}


def _exported(estimator: Any) -> onnx.ModelProto:
    from skl2onnx import to_onnx

    rows, classes = _table()
    return to_onnx(estimator.fit(rows[:5000], classes[:5000]), rows[:1], options={"zipmap": False})


def forest() -> onnx.ModelProto:
    from sklearn.ensemble import RandomForestClassifier

    return _exported(RandomForestClassifier(100, random_state=0))


def boosted_trees() -> onnx.ModelProto:
    from sklearn.ensemble import GradientBoostingClassifier

    return _exported(GradientBoostingClassifier(n_estimators=100, max_depth=5, max_features=6, random_state=0))


def _documents(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Texts of 60 made-up words on 8 topics. The words' frequencies follow Zipf's law."""
    rng = np.random.default_rng(seed)
    topics = rng.integers(8, size=count)
    numbers = (rng.zipf(1.2, (count, 60)) + 7 * topics[:, None]) % 10_000
    return np.array([" ".join(f"word{number}" for number in row) for row in numbers], object), topics


def texts() -> dict[str, np.ndarray]:
    return {"X": _documents(100, 1)[0][:, None]}


def text_pipeline() -> onnx.ModelProto:
    from skl2onnx import to_onnx
    from skl2onnx.common.data_types import StringTensorType
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    fitted = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(*_documents(2000, 0))
    options = {LogisticRegression: {"zipmap": False}, TfidfVectorizer: {"locale": "C"}}
    return to_onnx(fitted, initial_types=[("X", StringTensorType([None, 1]))], options=options)
