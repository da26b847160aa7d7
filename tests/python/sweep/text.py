"""Strings, against Python's own string methods."""

import collections
import re

import numpy as np

from sweep import Case, sweep


def strings(values):
    return np.array(values, object)


@sweep("StringConcat")
def string_concat(make, T):
    for left, right in [((), ()), ((2, 1, 3), (4, 1)), ((17,), (17,)), ((0, 3), (1,)), ((), (2, 2))]:
        x, y = make(T, left), make(T, right)
        yield Case([x, y], strings(x + y))


@sweep("StringSplit")
def string_split(make):
    x = strings([["a,b,,c", "", ",", " two  words\tand\nmore "], ["é,,日本\u3000語", "   ", "none", ",,a, b"]])
    for delimiter in (None, "", ",", ",,", " ", "本"):
        for maxsplit in (None, 0, 1, 2, 2**62):
            limit = -1 if maxsplit is None else maxsplit
            pieces = [text.split(delimiter, limit) if delimiter else text.strip().split(None, limit) for text in x.flat]
            most = max(map(len, pieces))
            padded = strings([each + [""] * (most - len(each)) for each in pieces]).reshape(*x.shape, most)
            counts = np.reshape(list(map(len, pieces)), x.shape)
            yield Case([x], [padded, counts], delimiter=delimiter, maxsplit=maxsplit)
    yield Case([strings("a b")], [strings(["a", "b"]), np.array(2)])
    yield Case([strings([" ", ""])], [make("string", (2, 0)), np.array([0, 0])])
    yield Case([make("string", (0, 2))], [make("string", (0, 2, 0)), np.zeros((0, 2), np.int64)])


@sweep("StringNormalizer")
def string_normalizer():
    words = ["Monday", "ÉCOLE", "école", "Понедельник", "ΟΔΌΣ", "日本", "", "𐐀𐐩"]
    lowered = ["monday", "école", "école", "понедельник", "οδόσ", "日本", "", "𐐨𐐩"]
    changed = {"NONE": words, "LOWER": lowered, "UPPER": [word.upper() for word in words]}
    for action, results in changed.items():
        for sensitive, dropped in [(0, {0, 1, 2, 4}), (1, {2})]:
            kept = [word for i, word in enumerate(results) if i not in dropped]
            attributes = {"case_change_action": action, "is_case_sensitive": sensitive}
            yield Case([strings([words])], strings([kept]), stopwords=["monday", "école", "οδός"], **attributes)
    yield Case([strings(["a", "A"])], strings([""]), stopwords=["a"])
    yield Case([strings([[]])], strings([[""]]))
    yield Case([strings(["Iiİı"])], strings(["ıiiı"]), case_change_action="LOWER", locale="tr_TR.UTF-8")
    yield Case([strings(["Iiİı"])], strings(["IİİI"]), case_change_action="UPPER", locale="tr_TR.UTF-8")
    letters = [letter for letter in map(chr, range(0x1F000)) if letter.isprintable()]
    for action, change in [("LOWER", str.lower), ("UPPER", str.upper)]:
        single = [letter for letter in letters if len(change(letter)) == 1]
        yield Case([strings(single)], strings(list(map(change, single))), case_change_action=action, locale="en_US")


@sweep("RegexFullMatch")
def regex_full_match(make, T1):
    for pattern in (r"[a-z]+", r".{3}", r"(?i)b|.*words?", r"a|a.*|", ""):
        for shape in [(), (0, 2), (3, 17)]:
            x = make(T1, shape)
            yield Case([x], np.reshape([bool(re.fullmatch(pattern, text)) for text in x.flat], shape), pattern=pattern)


def ngram_counts(row, shortest, longest, skips):
    spans = {
        tuple(range(first, first + n * step, step))
        for n in range(shortest, longest + 1)
        for step in range(1, min(skips, len(row)) + 2)
        for first in range(len(row) - (n - 1) * step)
    }
    return collections.Counter(tuple(row[i] for i in span) for span in spans)


@sweep("TfIdfVectorizer", exact=True)
def tf_idf_vectorizer(make, T):
    tokens = strings(["a", "é", "", "ab"]) if T.name == "string" else np.array([3, -1, T.info.max, T.info.max - 1], T)
    pool = [tuple(tokens[list(picks)].tolist()) for picks in [[0], [2], [0, 1], [1, 1], [3, 2], [0, 1, 2], [2, 2, 0]]]
    indexes, weights = [4, 0, 8, 1, 2, 6, 3], [0.5, 2.0, 3.0, 0.25, -1.0, 4.0, 1.5]
    attributes = {"ngram_counts": [0, 2, 8], "ngram_indexes": indexes, "weights": weights}
    attributes["pool_strings" if T.name == "string" else "pool_int64s"] = [token for gram in pool for token in gram]
    for mode in ("TF", "IDF", "TFIDF"):
        for shape, shortest, longest, skips in [
            ((40,), 1, 3, 0),
            ((3, 17), 2, 3, 2),
            ((2, 9), 1, 2, 2**63 - 1),
            ((2, 0), 1, 1, 0),
            ((0, 3), 1, 1, 0),
        ]:
            x, y = tokens[make.rng.integers(4, size=shape)], np.zeros((*shape[:-1], 9))
            for at in np.ndindex(shape[:-1]):
                found = ngram_counts(x[at].tolist(), shortest, longest, skips)
                for gram, index, weight in zip(pool, indexes, weights, strict=True):
                    y[at][index] += {"TF": found[gram], "IDF": weight * (gram in found), "TFIDF": weight * found[gram]}[
                        mode
                    ]
            lengths = {"min_gram_length": shortest, "max_gram_length": longest, "max_skip_count": skips}
            yield Case([x], y, mode=mode, **lengths, **attributes)
