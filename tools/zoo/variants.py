"""Models rewritten by ONNX Runtime's own tools, as the hubs' quantised and fused files are.

The tools are imported where they are used, since they take seconds to load.
"""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx


def in_float16(path: Path) -> onnx.ModelProto:
    """The inputs and outputs stay float."""
    from onnxruntime.transformers.float16 import convert_float_to_float16
    from onnxruntime.transformers.onnx_model import OnnxModel

    converted = OnnxModel(convert_float_to_float16(onnx.load(path), keep_io_types=True))
    converted.topological_sort()
    return converted.model


def in_four_bits(path: Path) -> onnx.ModelProto:
    """MatMulNBits in symmetric blocks of 32."""
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    quantizer = MatMulNBitsQuantizer(onnx.load(path), block_size=32, is_symmetric=True)
    quantizer.process()
    quantizer.model.topological_sort()
    return quantizer.model.model


def in_eight_bits(path: Path, signed: bool) -> onnx.ModelProto:
    """DynamicQuantizeLinear and MatMulInteger. Weights keep to 7 bits, on which no CPU's pair sums saturate."""
    from onnxruntime.quantization import QuantType, quantize_dynamic

    weight_type = QuantType.QInt8 if signed else QuantType.QUInt8
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "model.onnx")
        quantize_dynamic(path, result, per_channel=True, reduce_range=True, weight_type=weight_type)
        return onnx.load(result)


def in_qdq_form(path: Path, samples: Iterable[dict[str, np.ndarray]]) -> onnx.ModelProto:
    """QuantizeLinear and DequantizeLinear pairs around uint8 activations, with ranges taken from the samples."""
    from onnxruntime.quantization import QuantType, quant_pre_process, quantize_static

    class Reader:
        rest = iter(samples)

        def get_next(self) -> dict[str, np.ndarray] | None:
            return next(self.rest, None)

    with tempfile.TemporaryDirectory() as folder:
        folded, result = Path(folder, "folded.onnx"), Path(folder, "model.onnx")
        quant_pre_process(path, folded, skip_symbolic_shape=True)
        quantize_static(folded, result, Reader(), per_channel=True, reduce_range=True, activation_type=QuantType.QUInt8)
        return onnx.load(result)


def fused_bert(path: Path, multi_head_attention: bool) -> onnx.ModelProto:
    """Through the transformer optimiser, whose attention is Attention or else MultiHeadAttention."""
    from onnxruntime.transformers.fusion_options import FusionOptions
    from onnxruntime.transformers.optimizer import optimize_model

    options = FusionOptions("bert")
    options.use_multi_head_attention = multi_head_attention
    optimised = optimize_model(str(path), "bert", optimization_options=options, opt_level=0)
    optimised.topological_sort()
    return optimised.model
