"""Fetches models and writes their inputs, then prints the arguments that `tyke run` and `tyke bench` take."""

import argparse

from . import WORKLOADS, write_inputs
from .hub import cache_folder

parser = argparse.ArgumentParser(prog="python -m zoo", description=__doc__)
parser.add_argument("names", nargs="+", choices=list(WORKLOADS), metavar="NAME", help=", ".join(WORKLOADS))
for name in parser.parse_args().names:
    workload = WORKLOADS[name]
    print(workload.model(), "--input-dir", write_inputs(cache_folder() / "inputs" / name, workload.inputs()))
