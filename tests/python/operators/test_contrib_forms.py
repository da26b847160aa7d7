"""What ONNX Runtime's CPU cannot check of its operators, what tyke refuses of them, and how they are translated."""

import numpy as np
import pytest

from contrib import seeded_call
from harness import Code, TykeError, assert_close, node_model, run, run_node, run_onnxruntime
from harness.cases import ramp
from harness.marks import needs

MICROSOFT = "com.microsoft"


@needs("MoE")
@pytest.mark.parametrize("fusion", [0, 2])
def test_gated_experts_in_two_layers_or_two_halves_equal_those_in_turn(fusion):
    x, scores, gate, up, down = ramp(5, 6) / 8, ramp(5, 3), ramp(3, 4, 6) / 8, ramp(3, 6, 4).mT / 8, ramp(3, 6, 4) / 8
    common = {"domain": MICROSOFT, "activation_type": "swiglu", "k": 2}
    in_turn = np.stack([gate, up], 2).reshape(3, 8, 6)
    expected = run_node("MoE", [x, scores, in_turn, None, down], swiglu_fusion=1, **common)
    layers = [gate, None, down, None, up] if fusion == 0 else [np.concatenate([gate, up], 1), None, down]
    assert_close(run_node("MoE", [x, scores, *layers], swiglu_fusion=fusion, **common), expected, 1e-5, 1e-6)


@pytest.mark.parametrize(
    ("op", "attributes", "cause"),
    [
        ("MoE", {"use_sparse_mixer": 1}, "use_sparse_mixer"),
        ("QMoE", {"quant_type": "fp4"}, "quant_type"),
        ("QMoE", {"expert_weight_bits": 3}, "3 bits"),
        ("CausalConvWithState", {"ndim": 2}, "ndim"),
        ("LinearAttention", {"state_window": 2}, "state_window"),
        ("GatedDeltaNet", {"state_update_capacity": 2}, "state_update_capacity"),
        ("QAttention", {"do_rotary": 1}, "do_rotary"),
        ("CDist", {"metric": "cosine"}, "cosine"),
        ("GatherPacked", {"packed_type": 99}, "99"),
    ],
)
def test_what_is_not_handled_is_refused(op, attributes, cause):
    call = seeded_call(op, 0)
    call.attributes |= attributes
    with pytest.raises(TykeError, match=cause) as refusal:
        run(*call.model())
    assert refusal.value.code == Code.UNSUPPORTED


@pytest.mark.parametrize(
    ("op", "inputs", "attributes"),
    [
        ("FusedConv", [ramp(1, 16, 9, 9), ramp(16, 16, 3, 3)], {"activation": "Relu"}),
        ("FusedGemm", [ramp(4, 8), ramp(8, 5), ramp(5)], {"activation": "Relu"}),
        ("FusedMatMul", [ramp(2, 4, 8), ramp(5, 8)], {"alpha": 0.5, "transB": 1}),
        ("DynamicQuantizeMatMul", [ramp(4, 8), ramp(8, 5).astype(np.int8), np.array(0.5, np.float32)], {}),
    ],
)
def test_fused_operators_reach_tykes_own_kernels(op, inputs, attributes):
    proto, feed = node_model(op, inputs, domain=MICROSOFT, constants=range(1, len(inputs)), **attributes)
    program = str(run(proto, feed, program=True)[-1])
    assert "tyke" in program and MICROSOFT not in program


@needs("MeanVarianceNormalization")
@pytest.mark.parametrize("normalize_variance", [0, 1])
@pytest.mark.parametrize("across_channels", [0, 1])
def test_mean_variance_normalization_of_opset_1(across_channels, normalize_variance):
    attributes = {"across_channels": across_channels, "normalize_variance": normalize_variance}
    proto, feed = node_model("MeanVarianceNormalization", [ramp(2, 3, 4, 5)], opset=7, **attributes)
    proto.ir_version = 4
    assert_close(run(proto, feed), run_onnxruntime(proto, feed), 1e-5, 1e-6)


@needs("ThresholdedRelu")
def test_thresholded_relu_of_opset_1():
    x = ramp(9)
    assert_close(run_node("ThresholdedRelu", [x], opset=7, alpha=2.0), [x * (x > 2)])


@pytest.mark.parametrize("op", ["LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization"])
def test_a_stash_type_of_0_is_the_default(op):
    inputs = [ramp(3, 8), ramp(8)]
    assert_close(run_node(op, inputs, stash_type=0), run_node(op, inputs), 0, 0)
