"""Models that skl2onnx exports give scikit-learn's answers."""

import numpy as np
import pytest
from skl2onnx import to_onnx
from skl2onnx.common.data_types import StringTensorType
from sklearn import datasets, ensemble, linear_model, svm
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, OneHotEncoder, StandardScaler

from harness import assert_close, run

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")

NAMES = np.array(["ash", "birch", "cèdre", "elm"], object)


def samples(classes):
    """Rows to fit, their classes, and other rows to predict."""
    x, y = datasets.make_classification(300, 8, n_informative=5, n_classes=classes, random_state=classes)
    x = x.astype(np.float32)
    return x[:200], y[:200], x[200:]


def assert_near(actual, expected):
    assert_close(actual, np.asarray(expected, np.float32).reshape(actual.shape), rtol=1e-4, atol=1e-5)


def assert_classifies_alike(fitted, proto, x, given=None):
    labels, maps = run(proto, [x if given is None else given], threads=2)
    assert labels.tolist() == fitted.predict(x).tolist()
    assert_near(np.array([[row[label] for label in fitted.classes_] for row in maps]), fitted.predict_proba(x))


CLASSIFIERS = {
    "random forest": ensemble.RandomForestClassifier(15, random_state=0),
    "gradient boosting": ensemble.GradientBoostingClassifier(n_estimators=10, random_state=0),
    "logistic regression": make_pipeline(StandardScaler(), Normalizer(), linear_model.LogisticRegression()),
} | {f"{kernel} SVM": svm.SVC(kernel=kernel, probability=True, random_state=0) for kernel in ("rbf", "poly", "linear")}

REGRESSORS = {
    "random forest": ensemble.RandomForestRegressor(15, random_state=0),
    "gradient boosting": ensemble.GradientBoostingRegressor(n_estimators=10, random_state=0),
    "ridge": linear_model.Ridge(),
    "SVM": svm.SVR(),
}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_classifier(name, classes):
    train, y, x = samples(classes)
    fitted = clone(CLASSIFIERS[name]).fit(train, NAMES[y] if classes == 4 else y)
    assert_classifies_alike(fitted, to_onnx(fitted, train[:1]), x)


@pytest.mark.parametrize("classes", [2, 4])
def test_svm_without_probabilities(classes):
    train, y, x = samples(classes)
    fitted = svm.SVC().fit(train, y)
    labels, scores = run(to_onnx(fitted, train[:1], options={"zipmap": False}), [x])
    assert labels.tolist() == fitted.predict(x).tolist()
    assert_near(scores[:, 0] if classes == 2 else scores, fitted.decision_function(x))


@pytest.mark.parametrize("name", REGRESSORS)
def test_regressor_after_imputing(name):
    train, _, x = samples(2)
    fitted = make_pipeline(SimpleImputer(), clone(REGRESSORS[name])).fit(train, np.sin(train).sum(axis=1))
    x[::3, 1] = np.nan
    assert_near(*run(to_onnx(fitted, train[:1]), [x]), fitted.predict(x))


def test_one_hot_encoder():
    x = NAMES[np.random.default_rng(0).integers(4, size=(30, 2))]
    fitted = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(x[:5])
    proto = to_onnx(fitted, initial_types=[("x", StringTensorType([None, 2]))])
    assert_near(*run(proto, [x]), fitted.transform(x))


@pytest.mark.parametrize(
    "vectorizer",
    [TfidfVectorizer(), TfidfVectorizer(ngram_range=(1, 2)), CountVectorizer(stop_words=["the"])],
    ids=["words", "pairs", "counts"],
)
def test_text_pipeline(vectorizer):
    rng = np.random.default_rng(1)
    words = "The cat sat on the mat. Dogs bark, birds sing; RAIN falls in 1999 and stops".split()
    texts = np.array([" ".join(rng.choice(words, rng.integers(1, 12))) for _ in range(60)] + ["", "unseen"], object)
    fitted = make_pipeline(clone(vectorizer), linear_model.LogisticRegression()).fit(texts[:40], np.arange(40) % 3)
    proto = to_onnx(fitted, initial_types=[("text", StringTensorType([None, 1]))])
    assert_classifies_alike(fitted, proto, texts[40:], texts[40:, None])
