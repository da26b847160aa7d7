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


def in_four_bits(path: Path, accuracy_level: int | None = None) -> onnx.ModelProto:
    """MatMulNBits in symmetric blocks of 32. An accuracy level of 4 lets a runtime round activations to int8."""
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    quantizer = MatMulNBitsQuantizer(onnx.load(path), block_size=32, is_symmetric=True, accuracy_level=accuracy_level)
    quantizer.process()
    quantizer.model.topological_sort()
    return quantizer.model.model


def in_bnb4(path: Path) -> onnx.ModelProto:
    """MatMulBnb4 with NormalFloat codes in blocks of 64."""
    from onnxruntime.quantization.matmul_bnb4_quantizer import MatMulBnb4Quantizer

    quantizer = MatMulBnb4Quantizer(onnx.load(path), MatMulBnb4Quantizer.NF4, 64)
    quantizer.process()
    quantizer.model.topological_sort()
    return quantizer.model.model


def saved_optimized(path: Path) -> onnx.ModelProto:
    """As a session at ORT_ENABLE_EXTENDED saves it."""
    import onnxruntime

    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = f"{folder}/model.onnx"
        onnxruntime.InferenceSession(onnx.load(path).SerializeToString(), options, ["CPUExecutionProvider"])
        return onnx.load(options.optimized_model_filepath)


def in_eight_bits(path: Path, signed: bool = True) -> onnx.ModelProto:
    """DynamicQuantizeLinear and MatMulInteger. Weights keep to 7 bits, on which no CPU's pair sums saturate."""
    from onnxruntime.quantization import QuantType, quantize_dynamic

    weight_type = QuantType.QInt8 if signed else QuantType.QUInt8
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "model.onnx")
        weights = {"per_channel": True, "reduce_range": True, "weight_type": weight_type}
        after_fused_nodes = {"DefaultTensorType": onnx.TensorProto.FLOAT}  # whose types it cannot infer
        quantize_dynamic(onnx.load(path), result, **weights, extra_options=after_fused_nodes)
        return onnx.load(result)


def statically_quantized(
    path: Path, samples: Iterable[dict[str, np.ndarray]], form: str, signed: bool = False
) -> onnx.ModelProto:
    """In the form "QDQ" or "QOperator", with ranges from the samples.

    Activations are uint8 and weights have 7 bits, as ONNX Runtime advises for x86. With `signed` both are int8.
    """
    from onnxruntime.quantization import QuantFormat, QuantType, quant_pre_process, quantize_static

    class Reader:
        rest = iter(samples)

        def get_next(self) -> dict[str, np.ndarray] | None:
            return next(self.rest, None)

    with tempfile.TemporaryDirectory() as folder:
        folded, result = Path(folder, "folded.onnx"), Path(folder, "model.onnx")
        onnx.save(onnx.load(path), result)  # in one file, which the tools need
        quant_pre_process(result, folded, skip_symbolic_shape=True)
        weights = {"per_channel": True, "reduce_range": not signed}
        activations = QuantType.QInt8 if signed else QuantType.QUInt8
        quantize_static(folded, result, Reader(), QuantFormat[form], activation_type=activations, **weights)
        return onnx.load(result)


def fused_bert(path: Path, multi_head_attention: bool) -> onnx.ModelProto:
    """Through the transformer optimiser, whose attention is Attention or else MultiHeadAttention."""
    from onnxruntime.transformers.fusion_options import FusionOptions
    from onnxruntime.transformers.optimizer import optimize_model

    options = FusionOptions("bert")
    options.use_multi_head_attention = multi_head_attention
    optimised = optimize_model(str(path), "bert", optimization_options=options, opt_level=0)
    optimised.topological_sort()
    if all(each.domain != "com.microsoft" for each in optimised.model.opset_import):
        optimised.model.opset_import.add(domain="com.microsoft", version=1)
    return optimised.model
