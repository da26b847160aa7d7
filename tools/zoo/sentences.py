"""Sentences as inputs of Xenova/all-MiniLM-L6-v2."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from .hub import download

MINILM = "Xenova/all-MiniLM-L6-v2"

SENTENCES = (
    "The cat sleeps on the warm windowsill.",
    "A kitten is napping in the sun by the window.",
    "Interest rates rose for the third time this year, and mortgages followed within a week.",
    "Hello!",
    "Preheat the oven, whisk two eggs with the sugar until pale, then fold in the flour a spoonful at a time.",
    "Half-precision numbers have an eleven-bit significand, so integers above 2048 aren't all representable.",
    "The night train to Vienna leaves from platform nine.",
    "Why do starlings gather in such enormous flocks just before dusk?",
)


def _pieces(word: str, vocabulary: dict[str, int]) -> Iterator[int]:
    """WordPiece: the longest known prefix, again and again."""
    mark = ""
    while word:
        length = next(n for n in range(len(word), 0, -1) if mark + word[:n] in vocabulary)
        yield vocabulary[mark + word[:length]]
        word, mark = word[length:], "##"


def encode(sentences: Sequence[str], length: int | None = None) -> dict[str, np.ndarray]:
    """ASCII sentences, cut or padded to `length` tokens; by default padded to the longest."""
    words = download(MINILM, "vocab.txt").read_text(encoding="utf-8").split("\n")
    vocabulary = {word: index for index, word in enumerate(words)}
    rows = []
    for sentence in sentences:
        tokens = [
            token for word in re.findall(r"[a-z0-9]+|\S", sentence.lower()) for token in _pieces(word, vocabulary)
        ]
        rows.append([vocabulary["[CLS]"], *tokens[: length and length - 2], vocabulary["[SEP]"]])
    length = length or max(map(len, rows))
    ids = np.array([row + [0] * (length - len(row)) for row in rows], np.int64)
    return {"input_ids": ids, "attention_mask": (ids != 0).astype(np.int64), "token_type_ids": np.zeros_like(ids)}


def embeddings(hidden: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The mean over each sentence's tokens, at unit length."""
    total = (hidden.astype(np.float64) * mask[..., None]).sum(axis=1)
    return total / np.linalg.norm(total, axis=1, keepdims=True)
