"""Writes a model as model.onnx, and inputs for it, into a folder."""

import argparse
from pathlib import Path

import torch

from .networks import NETWORKS, export_decoder_step, export_network
from .pretrained import RECIPES, export

parser = argparse.ArgumentParser(prog="tools/dev export", description=__doc__)
parser.add_argument("name", choices=[*RECIPES, *NETWORKS, "smollm2_step"])
parser.add_argument("exporter", choices=["dynamo", "torchscript"])
parser.add_argument("folder", type=Path)
arguments = parser.parse_args()
torch.manual_seed(0)
if arguments.name in RECIPES:
    export(RECIPES[arguments.name], arguments.exporter, arguments.folder)
elif arguments.name in NETWORKS:
    export_network(arguments.name, arguments.exporter, arguments.folder)
else:
    export_decoder_step(arguments.exporter, arguments.folder)
