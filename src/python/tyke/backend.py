"""tyke as an `onnx.backend`. It needs the package onnx."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx.backend import base

from .errors import BadArgument, NotBuilt, Unsupported
from .options import SessionOptions
from .session import InferenceSession

Source = onnx.ModelProto | str | bytes


class BackendRep(base.BackendRep):
    """A prepared model."""

    def __init__(self, session: InferenceSession) -> None:
        self.session = session

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Takes the inputs as a dict or a list, or one array. The outputs can be read by position or by name."""
        if not isinstance(inputs, Mapping):
            given = inputs if isinstance(inputs, list | tuple) else [inputs]
            names = [each.name for each in self.session.get_inputs()]
            if len(given) != len(names):
                raise BadArgument(f"the model takes {len(names)} inputs, but got {len(given)}")
            inputs = dict(zip(names, given, strict=True))
        outputs = base.namedtupledict("Outputs", [each.name for each in self.session.get_outputs()])
        return outputs(*self.session.run(None, inputs))


def _described(name: str, value: Any) -> onnx.ValueInfoProto:
    is_sequence = isinstance(value, list) and all(isinstance(each, np.ndarray) for each in value) and value
    element = onnx.helper.np_dtype_to_tensor_dtype(np.asarray(value[0] if is_sequence else value).dtype)
    describe = onnx.helper.make_tensor_sequence_value_info if is_sequence else onnx.helper.make_tensor_value_info
    return describe(name, element, None)


class Backend(base.Backend):
    """Its methods are also functions of this module."""

    @classmethod
    def supports_device(cls, device: str) -> bool:
        """Only `CPU`."""
        return device.partition(":")[0] == "CPU"

    @classmethod
    def is_compatible(cls, model: Source, device: str = "CPU", **kwargs: Any) -> bool:
        """False if the model needs something that tyke, or this build of it, does not have."""
        try:
            cls.prepare(model, device, **kwargs)
        except (NotBuilt, Unsupported):
            return False
        return True

    @classmethod
    def prepare(cls, model: Source, device: str = "CPU", **kwargs: Any) -> BackendRep:
        """Keywords that are fields of `SessionOptions` set those."""
        if not cls.supports_device(device):
            raise Unsupported(f"tyke runs only on the CPU, and not on {device!r}")
        options = SessionOptions(**{key: value for key, value in kwargs.items() if hasattr(SessionOptions, key)})
        source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
        return BackendRep(InferenceSession(source, options))

    @classmethod
    def run_model(cls, model: Source, inputs: Any, device: str = "CPU", **kwargs: Any) -> tuple[Any, ...]:
        """Prepares a model and runs it once."""
        return cls.prepare(model, device, **kwargs).run(inputs)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Sequence[tuple[np.dtype[Any], tuple[int, ...]]] | None = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """Runs one node, in the opset `opset_version` or else the newest."""
        feed = inputs if isinstance(inputs, Mapping) else dict(zip(filter(None, node.input), inputs, strict=True))
        described = [_described(name, value) for name, value in feed.items()]
        outputs = [onnx.ValueInfoProto(name=name) for name in node.output if name]
        newest = onnx.defs.C.schema_version_map().get(node.domain, (1, 1))[1]
        opset = onnx.helper.make_opsetid(node.domain, kwargs.pop("opset_version", newest))
        model = onnx.helper.make_model(
            onnx.helper.make_graph([node], "node", described, outputs), opset_imports=[opset]
        )
        return cls.run_model(model, feed, device, **kwargs)


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run = run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
