"""The operators of ai.onnx.ml that prepare features and map labels."""

import numpy as np

from sweep import Case, round_to, sweep, wide

LISTS = {"string": "strings", "int64": "int64s", "float": "floats"}


def real(x):
    return wide(x).astype(np.float64)


@sweep("ArrayFeatureExtractor", exact=True)
def array_feature_extractor(make, T):
    for shape, picks in [
        ((3, 5), [4, 0, 4]),
        ((2, 3, 4), [[1], [2]]),
        ((5,), [3]),
        ((2, 3), 1),
        ((0, 2), [1]),
        ((2, 2), []),
    ]:
        x = make.any(T, shape)
        yield Case([x, picks], np.atleast_2d(x)[..., np.array(picks, int).ravel()])


@sweep("Binarizer")
def binarizer(make, T):
    for shape in make.shapes:
        x = make.any(T, shape)
        yield Case([x], np.array(wide(x) > 0))
    x = make(T, (40,), -3, 3)
    yield Case([x], wide(x) > -1.5, threshold=-1.5)
    if T.name == "int64":
        yield Case([[2**60 - 1, 2**60, 2**60 + 1]], np.array([0, 0, 1]), threshold=2.0**60)


@sweep("Scaler")
def scaler(make, T):
    for shape in make.shapes:
        x = make(T, shape)
        yield Case([x], (real(x) - 0.5) * 3, offset=[0.5], scale=[3.0])
    x, offset, scale = make(T, (2, 4, 3)), [1.0, -2.0, 0.25], [0.5, 3.0, -1.0]
    yield Case([x], (real(x) - offset) * scale, offset=offset, scale=scale)


@sweep("Imputer", exact=True)
def imputer(make, T):
    for shape, imputed in [((), [7]), ((0, 3), [1, 2, 3]), ((9, 3), [1, 2, 3]), ((2, 3, 4), [-6])]:
        x = make(T, shape, -2, 2)
        if T.is_integer:
            imputed = [int(T.info.max) - abs(value) for value in imputed]
            y = np.where(x == -1, imputed, x).reshape(shape)
            yield Case([x], y, imputed_value_int64s=imputed, replaced_value_int64=-1)
            continue
        for replaced in (np.nan, 0.0):
            missing = make("bool", shape)
            x = round_to(np.where(missing, replaced, wide(make(T, shape, nonzero=True))), T)
            y = np.where(missing, imputed, wide(x)).reshape(shape)
            yield Case([x], y, imputed_value_floats=list(map(float, imputed)), replaced_value_float=replaced)


@sweep("Normalizer")
def normalizer(make, T):
    for shape in [(5,), (4, 17), (0, 3)]:
        x = make(T, shape)
        x[..., :1] = 2
        if shape == (4, 17):
            x[1] = 0
        rows = real(x)
        divisors = {"MAX": rows.max(-1), "L1": np.abs(rows).sum(-1), "L2": np.linalg.norm(rows, axis=-1)}
        for norm, divisor in divisors.items():
            yield Case([x], rows / np.where(divisor == 0, 1, divisor)[..., None], norm=norm)
    if T.name == "double":
        yield Case([[3e200, -4e200]], np.array([0.6, -0.8]), norm="L2")


@sweep("FeatureVectorizer")
def feature_vectorizer(make, T1):
    a, b, c = make(T1, (3, 2)), make(T1, (3, 4)), make(T1, (3, 1))
    yield Case([a, b, c], np.hstack([real(a), real(b), real(c)]), inputdimensions=[2, 4, 1])
    yield Case([a, b], np.hstack([real(a), np.zeros((3, 1)), real(b)[:, :2]]), inputdimensions=[3, 2])
    yield Case([a[0], b[0]], np.hstack([real(a), real(b)])[:1])
    yield Case([a[:0]], np.zeros((0, 2)), inputdimensions=[2])


@sweep("OneHotEncoder")
def one_hot_encoder(make, T):
    for shape in [(), (0,), (4, 9)]:
        x = make(T, shape, -3, 3)
        if T.name == "string":
            yield Case([x], x[..., None] == np.array(["tyke", "", "naïve"], object), cats_strings=["tyke", "", "naïve"])
        else:
            yield Case([x], np.trunc(real(x))[..., None] == [2, -1, 0], cats_int64s=[2, -1, 0])
    if T.is_float:
        yield Case([[np.nan, 1]], np.array([[0, 0], [0, 1]]), cats_int64s=[0, 1])
    if T.name == "int64":
        yield Case([[2**60 + 1]], np.array([[0, 1]]), cats_int64s=[2**60, 2**60 + 1], zeros=0)


def distinct(element):
    """Four values, of which neighbours are easy to confuse."""
    if element.name == "string":
        return np.array(["a", "", "aé", "A"], object)
    if element.is_integer:
        return np.array([element.info.max, element.info.max - 1, -1, 0], element)
    return round_to([1.5, np.nan, -1.5, 1.0], element)


def mapping_cases(make, T1, T2, attributes_for):
    """The last of the four keys is left out of the mapping."""
    keys, values = distinct(T1), distinct(T2)[::-1]
    for shape in [(), (0, 2), (3, 11)]:
        picks = make.rng.integers(4, size=shape)
        x, y = (np.array(each[picks], each.dtype) for each in (keys, values))
        yield Case([x], y, **attributes_for(keys[:3], values[:3], values[3:]))


@sweep("CategoryMapper", where=lambda T1, T2: T1 != T2)
def category_mapper(make, T1, T2):
    def attributes(keys, values, default):
        lists = {f"cats_{LISTS[T1.name]}": keys.tolist(), f"cats_{LISTS[T2.name]}": values.tolist()}
        return lists | {f"default_{T2.name}": default.item()}

    yield from mapping_cases(make, T1, T2, attributes)


@sweep("LabelEncoder", exact=True, pairs=("T1", "T2"), where=lambda version, T1, T2: version > 1 or T1 != T2)
def label_encoder(make, version, T1, T2):
    if version == 1:
        if T1.name == "string":
            yield Case([["b", "?", "a"]], np.array([1, -1, 0]), classes_strings=["a", "b"], default_int64=-1)
        else:
            y = np.array(["b", "?", "a", "?"], object)
            yield Case([[1, 2, 0, -1]], y, classes_strings=["a", "b"], default_string="?")
        return

    def lists(keys, values, default):
        given, mapped = (LISTS.get(each.name, "floats") for each in (T1, T2))
        listed = {f"keys_{given}": wide(keys).tolist(), f"values_{mapped}": wide(values).tolist()}
        return listed | {f"default_{mapped[:-1]}": wide(default).item()}

    def tensors(keys, values, default):
        return {"keys_tensor": keys, "values_tensor": values, "default_tensor": default}

    if all(each.name in LISTS or each.is_narrow for each in (T1, T2)):
        yield from mapping_cases(make, T1, T2, lists)
    if version >= 4:
        yield from mapping_cases(make, T1, T2, tensors)
        keys, values = distinct(T1), distinct(T2)
        default = "_Unused" if T2.name == "string" else -1 if T2.is_integer else -0.0
        y = np.concatenate([values[2:3], round_to([default], T2)])
        yield Case([keys[[0, 3]]], y, keys_tensor=keys[[0, 1, 0]], values_tensor=values[:3])


@sweep("DictVectorizer", exact=True, where=lambda T1, T2: T1.name == ("float" if T2.is_narrow else T2.name))
def dict_vectorizer(make, T1, T2):
    x, blank = make(T1), np.array("" if T1.name == "string" else 0, T1)
    first, _, third = x
    vocabulary = [third, "absent" if T1.key.name == "string" else 2**40 + 1, first]
    for given in (x, {}):
        y = np.stack([given.get(key, blank) for key in vocabulary])
        yield Case([given], y, **{f"{T1.key.name}_vocabulary": vocabulary})


@sweep("CastMap", exact=True, pairs=("T1", "T2"))
def cast_map(T1, T2):
    forms = {"string": ["0", "-2.5", "7", "96"], "float": [0.0, -2.5, 7.0, 96.0], "int64": [0, -2, 7, 96]}
    x = dict(zip([4, 0, 2], forms[T1.name][1:], strict=True))
    target = "float" if T2.is_narrow else T2.name
    y, cast_to = round_to(forms[target], T2), f"TO_{target.upper()}"
    yield Case([x], y[None, [2, 3, 1]], cast_to=cast_to)
    yield Case([x], y[None, [2, 0, 3, 0, 1, 0]], cast_to=cast_to, map_form="SPARSE", max_map=6)
    yield Case([{}], y[None, :0], cast_to=cast_to)


@sweep("ZipMap", exact=True)
def zip_map(make, T):
    key = T.inner.key
    labels = distinct(key).tolist()
    for shape in [(4,), (3, 4), (0, 4)]:
        x = make.any("float", shape)
        maps = [dict(zip(labels, row, strict=True)) for row in x.reshape(-1, 4)]
        yield Case([x], [maps], **{f"classlabels_{LISTS[key.name]}": labels})
