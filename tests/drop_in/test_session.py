"""`tyke.InferenceSession`, beside ONNX Runtime's where both have a feature."""

import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import pytest

import tyke
from small_models import X, Y, affine, containers, parsed

TYPES = [name.lower() for name in onnx.TensorProto.DataType.keys()[1:]]


def session_of(model, runtime=tyke, **options):
    settings = runtime.SessionOptions()
    for key, value in options.items():
        setattr(settings, key, value)
    return runtime.InferenceSession(model.SerializeToString(), settings)


def with_entry(key, value):
    options = tyke.SessionOptions()
    options.add_session_config_entry(key, value)
    return options


def unary(op="Identity", element="float", shape="[]"):
    return session_of(parsed(f"g ({element}{shape} x) => ({element}{shape} y) {{ y = {op}(x) }}", '"": 28'))


def test_a_list_of_one_may_feed_a_scalar():
    session = session_of(parsed("g (float[2] x, float k) => (float[2] y) { y = Mul(x, k) }"))
    assert session.run(None, {"x": np.float32([1, 2]), "k": np.float32([3])})[0].tolist() == [3, 6]


def test_it_describes_models_as_onnx_runtime_does():
    def description(session):
        lists = session.get_inputs(), session.get_outputs(), session.get_overridable_initializers()
        fields = [name for name in dir(onnxruntime.ModelMetadata) if not name.startswith("_")]
        facts = {name: getattr(session.get_modelmeta(), name) for name in fields}
        return [[(each.name, each.type, each.shape) for each in values] for values in lists], facts

    for model in (affine(), containers()):
        assert description(session_of(model)) == description(session_of(model, onnxruntime))


def test_paths_bytes_and_chosen_outputs(tmp_path):
    onnx.save(affine(), path := tmp_path / "модель.onnx")
    for source in (path, str(path), path.read_bytes()):
        session = tyke.InferenceSession(source, providers=["CPUExecutionProvider"])
        np.testing.assert_equal(session.run(None, {"x": X}), [Y, 2 * X])
        np.testing.assert_equal(session.run(["twice", "y", "twice"], {"x": X}), [2 * X, Y, 2 * X])
        np.testing.assert_equal(session.run(["y"], {"x": X, "bias": np.float32([1, 1, 1])}), [2 * X + 1])
    session = tyke.InferenceSession(path)
    path.write_bytes(b"gone")
    np.testing.assert_equal(session.run(["y"], {"x": X}), [Y])


def test_work_that_no_chosen_output_needs_is_skipped():
    session = session_of(parsed("g (float[2] x, int64 i) => (float[2] y, float z) { y = Neg(x)  z = Gather(x, i) }"))
    assert session.run(["y"], {"x": [1, 2], "i": 5})[0].tolist() == [-1, -2]
    with pytest.raises(tyke.RunFailed, match="Gather"):
        session.run(None, {"x": [1, 2], "i": 5})


@pytest.mark.parametrize("name", TYPES)
def test_every_element_type_goes_in_and_out(name):
    code = onnx.TensorProto.DataType.Value(name.upper())
    dtype = onnx.helper.tensor_dtype_to_np_dtype(code)
    x = np.array([["a", "", "\0é"]] * 3, object) if name == "string" else np.array([[1, 1, 0.5]] * 3).astype(dtype)
    x[1] = x[0, ::-1]
    declared = [onnx.helper.make_tensor_value_info(each, code, None) for each in "xy"]
    graph = onnx.helper.make_graph([onnx.helper.make_node("Transpose", "x", "y")], "g", declared[:1], declared[1:])
    session = session_of(onnx.helper.make_model(graph))
    assert session.get_inputs()[0].type == tyke.OrtValue(x).data_type() == f"tensor({name})"
    for given in (x, x[::-1, ::2], np.asfortranarray(x), np.broadcast_to(x[0], (2, 3)), x[:0]):
        [y] = session.run(None, {"x": given})
        assert (y.dtype, y.shape, y.tolist()) == (dtype, given.T.shape, given.T.tolist())


def test_arrays_in_unusual_layouts():
    misaligned = np.frombuffer(b"." + X.tobytes(), np.float32, offset=1).reshape(X.shape)
    for x in (misaligned, X.astype(">f4"), X.tolist(), tyke.OrtValue.ortvalue_from_numpy(X)):
        np.testing.assert_equal(session_of(affine()).run(["y"], {"x": x}), [Y])
    for x in (np.array(["é", "ab"]), np.array(["é".encode(), b"ab"]), ["é", "ab"]):
        assert unary(element="string").run(None, {"x": x})[0].tolist() == ["é", "ab"]
    assert unary("Neg", "int64").run(None, {"x": np.array([3], np.longlong)})[0].tolist() == [-3]


def test_dlpack():
    class Foreign:
        def __dlpack__(self, **options):
            return X.T.__dlpack__(**options)

        def __dlpack_device__(self):
            return X.__dlpack_device__()

    np.testing.assert_equal(unary("Neg").run(None, {"x": Foreign()}), [-X.T])


def test_sequences_maps_and_optionals():
    feed = {"words": np.array(["a", "b"]), "list": [np.float32([5, 6])], "scores": X[:, :2].copy()}
    np.testing.assert_equal(*(session_of(containers(), each).run(None, feed) for each in (tyke, onnxruntime)))
    assert session_of(containers()).run(["longer"], feed | {"list": []}) == [[np.float32([1])]]

    text = (
        'g (map(string, float) m) => (float[] y) { y = ai.onnx.ml.DictVectorizer<string_vocabulary = ["a", "b"]>(m) }'
    )
    assert session_of(parsed(text, '"ai.onnx.ml": 1')).run(None, {"m": {"b": 2}})[0].ravel().tolist() == [0, 2]
    session = session_of(parsed("g (optional(float[]) x) => (optional(float[]) y) { y = Identity(x) }"))
    assert session.run(None, {"x": None}) == session.run(None, {}) == [None]
    np.testing.assert_equal(session.run(None, {"x": X}), [X])


def test_nothing_is_copied_on_the_way():
    """A view of the input is the one result that needs memory of its own, so with a limit of 1 MB none was taken."""
    model = parsed("g (float[] x) => (float y) { y = ReduceSum<keepdims = 0>(x) }")
    session = tyke.InferenceSession(model.SerializeToString(), with_entry("tyke.memory_limit", "1000000"))
    x = np.ones(4_000_000, np.float32)
    x.flags.writeable = False
    assert session.run(None, {"x": x}) == [4_000_000]
    [y] = unary("Neg").run(None, {"x": x})
    assert not y.flags.owndata and y.flags.writeable


def test_results_are_the_callers_own():
    text = """g (float[2] x) => (float[2] same, float[2] weight, float[2] y, float[2] again) <float[2] w = {1, 2}> {
        same = Identity(x)  weight = Identity(w)  y = Add(x, w)  again = Identity(y) }"""
    session, x = session_of(parsed(text)), np.float32([5, 5])
    for _ in range(2):
        results = session.run(None, {"x": x})
        for each, expected in zip(results, [[5, 5], [1, 2], [6, 7], [6, 7]], strict=True):
            assert each.tolist() == expected
            each += 100
    del session
    assert results[2].tolist() == [106, 107]


@pytest.mark.parametrize(
    ("names", "feed", "cause"),
    [
        (None, {}, "'x'.*missing"),
        (None, {"x": X, "z": X}, "no input 'z'; it has 'x'"),
        (["z"], {"x": X}, "no output 'z'; it has 'y', 'twice'"),
        ("y", {"x": X}, "list of names"),
        (None, {"x": X.astype(np.float64)}, "'x' is double"),
        (None, {"x": X.T}, r"float\[3, 2\]"),
        (None, {"x": None}, "'x' is empty"),
        (None, {"x": [[1, 2, 3], [4]]}, "input 'x'"),
        (None, {"x": "text"}, "input 'x': expected numbers"),
        (None, {"x": np.zeros(2, "datetime64[s]")}, "no type for dtype.*M8"),
        (None, {"x": np.zeros((1,) * 17, np.float32)}, "17 axes"),
        (None, {"x": np.array([1, "a"], object)}, "expected str or bytes, but got int"),
        (None, {3: X}, "expected str or bytes"),
    ],
)
def test_a_bad_call_names_its_cause(names, feed, cause):
    with pytest.raises(tyke.BadArgument, match=cause):
        session_of(affine()).run(names, feed)


@pytest.mark.parametrize(
    ("element", "number"), [("int8", 128), ("uint64", -1), ("int64", 1.5), ("int4", 8), ("bool", 2)]
)
def test_python_numbers_must_fit(element, number):
    with pytest.raises(tyke.BadArgument, match="cannot hold"):
        unary(element=element).run(None, {"x": [number]})


def test_each_error_code_has_its_class(tmp_path):
    with pytest.raises(tyke.BadArgument, match="missing.onnx"):
        tyke.InferenceSession(tmp_path / "missing.onnx")
    with pytest.raises(tyke.InvalidModel, match="not an ONNX model"):
        tyke.InferenceSession(b"<html>")
    with pytest.raises(tyke.Unsupported, match="Mystery"):
        session_of(parsed("g (float x) => (float y) { y = org.Mystery(x) }", '"org": 1'))
    classes = tyke.BadArgument, tyke.InvalidModel, tyke.NotBuilt, tyke.Unsupported, tyke.RunFailed
    assert [each.code for each in classes if issubclass(each, tyke.Error)] == [2, 3, 4, 5, 6]


def test_hints_are_accepted_and_other_options_are_not():
    source = affine().SerializeToString()
    session = session_of(affine(), enable_mem_pattern=False, execution_mode=tyke.ExecutionMode.ORT_PARALLEL)
    assert session.get_session_options().enable_mem_pattern is False
    tyke.InferenceSession(source, with_entry("session.intra_op.allow_spinning", "0"))
    with pytest.raises(tyke.Unsupported, match="gelu_approximation"):
        tyke.InferenceSession(source, with_entry("optimization.enable_gelu_approximation", "1"))
    for key, value in [("tyke.time_limit", "1"), ("tyke.time_limit_ms", "1,5"), ("tyke.passes", "fuse_all")]:
        with pytest.raises(tyke.BadArgument, match=key):
            tyke.InferenceSession(source, with_entry(key, value))
    with pytest.raises(tyke.Unsupported, match="custom operators"):
        tyke.SessionOptions().register_custom_ops_library("ops.so")
    with pytest.raises(AttributeError):
        tyke.SessionOptions().intra_op_threads = 2
    with pytest.warns(UserWarning, match="CUDA"):
        session = tyke.InferenceSession(source, providers=[("CUDAExecutionProvider", {}), "CPUExecutionProvider"])
    assert session.get_providers() == ["CPUExecutionProvider"]


def test_options_that_change_the_model(tmp_path):
    options = tyke.SessionOptions(optimized_model_filepath=tmp_path / "saved.onnx")
    options.add_free_dimension_override_by_name("batch", 2)
    options.add_initializer("two", tyke.OrtValue.ortvalue_from_numpy(np.array(3, np.float32)))
    session = tyke.InferenceSession(affine().SerializeToString(), options)
    assert session.get_inputs()[0].shape == [2, 3]
    for each in (session, onnxruntime.InferenceSession(tmp_path / "saved.onnx")):
        np.testing.assert_equal(each.run(["twice"], {"x": X}), [3 * X])
    options.add_initializer("two", np.int32(3))
    with pytest.raises(tyke.BadArgument, match="initializer 'two' is float"):
        tyke.InferenceSession(affine().SerializeToString(), options)


@pytest.mark.parametrize("runtime", [tyke, onnxruntime], ids=lambda each: each.__name__)
def test_io_binding(runtime):
    session, x, y = session_of(affine(), runtime), X.copy(), np.zeros_like(X)
    binding = session.io_binding()
    binding.bind_input("x", "cpu", 0, np.float32, x.shape, x.ctypes.data)
    binding.bind_output("twice")
    binding.bind_output("y", "cpu", 0, np.float32, y.shape, y.ctypes.data)
    session.run_with_iobinding(binding)
    np.testing.assert_equal([y, *binding.copy_outputs_to_cpu()], [Y, 2 * X, Y])
    x += 1
    binding.bind_ortvalue_output("y", value := runtime.OrtValue.ortvalue_from_shape_and_type([2, 3], np.float32))
    session.run_with_iobinding(binding)
    np.testing.assert_equal([y, value.numpy()], [Y, Y + 2])
    assert [each.data_type() for each in binding.get_outputs()] == ["tensor(float)"] * 2
    assert binding.get_outputs()[1].data_ptr() == value.data_ptr()
    binding.bind_ortvalue_output("y", runtime.OrtValue.ortvalue_from_shape_and_type([3, 3], np.float32))
    with pytest.raises(Exception, match="(?i)shape|buffer"):
        session.run_with_iobinding(binding)


def test_narrow_floats_as_bits():
    bits = X.astype(ml_dtypes.bfloat16).view(np.uint16)
    given = tyke.OrtValue.ortvalue_from_numpy_with_onnx_type(bits, onnx.TensorProto.BFLOAT16)
    [y] = unary("Neg", "bfloat16").run_with_ort_values(None, {"x": given})
    assert (y.element_type(), y.numpy().tolist()) == (onnx.TensorProto.BFLOAT16, (-X).tolist())


def test_a_pickle_needs_no_file(tmp_path):
    model = affine()
    model.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(np.float32([10, 20, 30]), "bias"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0, location="m.data")
    session = tyke.InferenceSession(tmp_path / "m.onnx", tyke.SessionOptions(intra_op_num_threads=1))
    pickled = pickle.dumps(session)
    for path in tmp_path.iterdir():
        path.unlink()
    restored = pickle.loads(pickle.dumps(pickle.loads(pickled)))
    np.testing.assert_equal(restored.run(["y"], {"x": X}), [Y])
    assert restored.get_session_options().intra_op_num_threads == 1
    with pytest.raises(tyke.BadArgument, match="has changed"):
        pickle.dumps(session)


def test_threads_and_forked_children_share_a_session():
    session = session_of(parsed("g (float[] x) => (float[] y) { y = MatMul(x, x) }"), intra_op_num_threads=2)

    def corner(fill):
        return session.run(None, {"x": np.full((256, 256), fill, np.float32)})[0][-1, -1]

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(corner, range(20))) == [256 * each**2 for each in range(20)]
    context = multiprocessing.get_context("fork")
    answer = context.Value("d")
    child = context.Process(target=lambda: setattr(answer, "value", corner(3)))
    child.start()
    child.join(60)
    assert (child.exitcode, answer.value) == (0, 256 * 9)
