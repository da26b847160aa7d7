#!/usr/bin/env python3
"""Turns each text into a line of token ids, or the lines on standard input back into text.

It needs the package `tokenizers`, version 1.
"""

import argparse
import sys

from tokenizers import Tokenizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["encode", "decode"])
    parser.add_argument("tokenizer", help="the model's tokenizer.json")
    parser.add_argument("texts", nargs="*")
    options = parser.parse_args()

    settings = Tokenizer.from_file(options.tokenizer)
    settings.padding = None
    tokenizer = settings.compile()
    if options.action == "encode":
        for text in options.texts:
            print(*tokenizer.encode(text).ids)
    else:
        for line in sys.stdin:
            print(tokenizer.decode([int(word) for word in line.split()]))


if __name__ == "__main__":
    main()
