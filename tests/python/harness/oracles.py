"""Other implementations, called like `run`. Both have faults: where they differ, the spec's text decides."""

from .models import named_inputs


def run_onnxruntime(model, inputs):
    import onnxruntime  # slow to import, and most tests do not need it

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    return session.run(None, named_inputs(model, inputs))


def run_reference(model, inputs):
    from onnx.reference import ReferenceEvaluator

    return ReferenceEvaluator(model).run(None, named_inputs(model, inputs))
