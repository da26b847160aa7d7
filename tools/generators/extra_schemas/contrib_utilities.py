"""ONNX Runtime's forerunners of standard operators, and the small ones that converters write."""

from ..schemas import contrib

FLOATS = "float16 float double"
NUMBERS = f"{FLOATS} bfloat16 int8 int16 int32 int64 uint8 uint16 uint32 uint64"
ANY = f"{NUMBERS} bool string complex64 complex128"
LONG = "tensor(int64)"

SCHEMAS = [
    contrib(
        "ConvTransposeWithDynamicPads",
        f"X:T W:T Pads:{LONG}? B:T?",
        "Y:T",
        "auto_pad:string dilations:ints group:int kernel_shape:ints output_padding:ints strides:ints",
        T=FLOATS,
    ),
    contrib("ExpandDims", "X:T axis:tensor(int32)", "Y:T", T=ANY),
    contrib("GatherND", "data:T indices:Tind", "output:T", T=ANY, Tind="int32 int64"),
    contrib("GridSample", "X:T Grid:T", "Y:T", "align_corners:int mode:string padding_mode:string", T=FLOATS),
    contrib("Pad", f"data:T pads:{LONG} value:T?", "output:T", "mode:string", T=FLOATS),
    contrib("Range", "start:T limit:T delta:T?", "Y:T", T="float double int16 int32 int64"),
    contrib("Trilu", f"X:T k:{LONG}?", "Y:T", "upper:int", T=f"{NUMBERS} bool"),
    contrib("Unique", "x:T", f"y:T idx:{LONG} counts:{LONG}", T=ANY),
    contrib("CDist", "A:T B:T", "C:T", "metric:string", T="float double"),
    contrib(
        "CropAndResize",
        "X:T1 rois:T1 batch_indices:T2 crop_size:T2",
        "Y:T1",
        "extrapolation_value:float mode:string",
        T1=FLOATS,
        T2="int32",
    ),
    contrib("DynamicTimeWarping", "input:F", "output:I", F="float", I="int32"),
    contrib("Inverse", "X:T", "Y:T", T=FLOATS),
    contrib(
        "MurmurHash3",
        "X:T1",
        "Y:T2",
        "positive:int seed:int",
        T1="uint32 int32 uint64 int64 float double string",
        T2="uint32 int32",
    ),
    contrib("NGramRepeatBlock", "input_ids:Tid scores:T", "scores_out:T", "ngram_size:int!", Tid="int64", T="float"),
    contrib("UnfoldTensor", "input:T", "output:T", "dim:int size:int! step:int", T=ANY),
]
