"""What the shape rules must know. A row is the inputs' shapes, the nodes, and what is claimed of the last.

Inputs are separated by ";". A claim is a shape, and after "=" the elements. In it a capital letter is a symbol that
no input has, "!" marks one that cannot be 0, "?" is an unknown element, and "-" an unknown rank.
"""

import numpy as np

LOWEST, HIGHEST = -(2**63), 2**63 - 1
BYTES, INT64, BOOL = 2, 7, 9


def dim(n, x, axis):
    """An extent as a list of one."""
    return n.Gather(n.Shape(x), [axis])


def scalar(n, x, axis):
    return n.Gather(n.Shape(x), axis)


def join(n, *parts):
    return n.Concat(*([part] if isinstance(part, int) else part for part in parts), axis=0)


def reshape(n, x, *parts, **attributes):
    return n.Reshape(x, join(n, *parts), **attributes)


def ones(*shape):
    return np.ones(shape, np.float32)


def indices(n, x):
    return n.Cast(n.Mul(x, 0.0), to=INT64)


def data(n, x):
    """Integers of which the rules know nothing. Each is 1."""
    return n.Add(indices(n, x), 1)


def torch_expand(n, x, *parts):
    shape = join(n, *parts)
    return n.Expand(x, n.Where(n.Equal(shape, [-1] * len(parts)), [1] * len(parts), shape))


def flat_and_back(n, x):
    return reshape(n, n.Neg(n.Reshape(x, [-1, 4])), dim(n, x, 0), dim(n, x, 1), 4)


def unfolded_heads(n, x):
    b, s = dim(n, x, 0), dim(n, x, 1)
    return reshape(n, reshape(n, x, n.Mul(b, 2), -1, 3), b, 2, s, 3)


def cache_and_mask(n, past, x):
    mask = n.ConstantOfShape(n.Add(dim(n, x, 0), dim(n, past, 0)))
    return join(n, n.Shape(n.Concat(past, x, axis=0)), n.Shape(mask))


def mat_mul_n_bits(n, x):
    codes = np.zeros((3, 1, 8), np.uint8)
    return n.MatMulNBits(x, codes, ones(3), K=16, N=3, bits=4, block_size=16, domain="com.microsoft")


def branches_of_one_stride(n, x):
    convolved = n.Conv(x, ones(1, 2, 3), pads=[1, 1], strides=[2])
    pooled = n.MaxPool(x, kernel_shape=[2], strides=[2], auto_pad="SAME_UPPER")
    return join(n, dim(n, convolved, 2), dim(n, pooled, 2))


CASES = {
    # Elementwise
    "unary": ("b,3", lambda n, x: n.Relu(x), "b,3"),
    "keeps_shape": ("b,3,3", lambda n, x: n.Trilu(n.Softmax(x)), "b,3,3"),
    "bounds_do_not_broadcast": ("", lambda n, x: n.Clip(x, 0.0, 1.0), ""),
    "broadcast": ("b,1,3; s,1", lambda n, x, y: n.Add(x, y), "b,s,3"),
    "broadcast_with_a_number": ("b; 3", lambda n, x, y: n.Sub(x, y), "3"),
    "broadcast_of_open_extents": ("b; c", lambda n, x, y: n.Mul(x, y), "A"),
    "broadcast_twice": (
        "b; c",
        lambda n, x, y: join(n, n.Shape(n.Add(x, y)), n.Shape(n.Add(n.Sub(y, x), x))),
        "2 = A,A",
    ),
    "where": ("b,1; s", lambda n, x, y: n.Where(n.Cast(x, to=BOOL), y, 0.0), "b,s"),
    "dynamic_quantize": ("b,3", lambda n, x: n.DynamicQuantizeLinear(x, outputs=3), "b,3"),
    # Arithmetic on extents
    "shape": ("b,s,3", lambda n, x: n.Shape(x, start=-2), "2 = s,3"),
    "size": ("b,s,3", lambda n, x: n.Size(x), " = 3*b*s"),
    "gather_and_join": ("b,s,3", lambda n, x: join(n, n.Unsqueeze(scalar(n, x, -2), [0]), 7), "2 = s,7"),
    "squeezed_extent": ("b,3", lambda n, x: n.Squeeze(n.Shape(x, end=1)), " = b"),
    "slice_of_shape": ("b,2,s,3", lambda n, x: n.Slice(n.Shape(x), [LOWEST], [-2]), "2 = b,2"),
    "strided_slice_of_shape": ("b,2,s,3", lambda n, x: n.Slice(n.Shape(x), [0], [HIGHEST], [0], [2]), "2 = b,s"),
    "reversed_shape": ("b,3", lambda n, x: n.Slice(n.Shape(x), [-1], [LOWEST], [0], [-1]), "A"),
    "product": ("b,s", lambda n, x: n.Mul(n.Shape(x), dim(n, x, 0)), "2 = b*b,b*s"),
    "exact_quotient": ("b,7", lambda n, x: n.Div(n.Mul(n.Shape(x), 3), [3, 2]), "2 = b,10"),
    "rounded_quotient": ("b", lambda n, x: n.Mul(n.Div(n.Shape(x), 2), 2), "1 = 2*A"),
    "an_extent_over_itself": ("b,3", lambda n, x: n.Div(n.Shape(x), n.Shape(x)), "2 = ?,1"),
    "a_product_over_an_extent": ("b", lambda n, x: n.Div(n.Mul(n.Shape(x), 4), n.Shape(x)), "1 = ?"),
    "over_zero": ("b,3", lambda n, x: n.Div(n.Shape(x), 0), "2 = ?,?"),
    "a_product_that_wraps": ("b", lambda n, x: n.Div(n.Mul(n.Shape(x), 2**62), 2**62), "1 = ?"),
    "a_sum_that_wraps": ("b,3", lambda n, x: n.Add(n.Shape(x), HIGHEST), "2 = ?,?"),
    "a_negated_extent": ("b,3", lambda n, x: n.Mul(n.Shape(x), -1), "2 = ?,-3"),
    "sum_and_difference": ("p,s", lambda n, x: n.Sub(n.Add(dim(n, x, 0), dim(n, x, 1)), n.Shape(x)), "2 = s,p"),
    "offsets_cancel": ("b", lambda n, x: n.Sub(n.Add(n.Shape(x), 5), [5, 2, 6]), "3 = b,A!,?"),
    "a_narrow_cast": ("b,300", lambda n, x: n.Cast(n.Cast(n.Shape(x), to=BYTES), to=INT64), "2"),
    "a_cast_to_bool": ("b,3", lambda n, x: n.Cast(n.Cast(n.Shape(x), to=BOOL), to=INT64), "2"),
    "equal": ("b,3", lambda n, x: n.Equal(n.Gather(n.Shape(x), [0, 0, 1, 1]), [-1, 0, 3, 2]), "4 = 0,?,1,0"),
    "range": ("s", lambda n, x: n.Range(0, scalar(n, x, 0), 1), "s"),
    "range_of_positions": (
        "p,s",
        lambda n, x: n.Range(scalar(n, x, 0), n.Add(scalar(n, x, 0), scalar(n, x, 1)), 1),
        "s",
    ),
    "range_that_may_be_empty": ("s", lambda n, x: n.Range(2, scalar(n, x, 0), 1), "A"),
    "range_of_numbers": ("7", lambda n, x: n.Range(2, scalar(n, x, 0), 2), "3"),
    "constant_of_shape": ("b,s", lambda n, x: n.ConstantOfShape(join(n, dim(n, x, 1), 2)), "s,2"),
    # Reshape
    "reshape_copies": ("b,s,6", lambda n, x: n.Reshape(x, [0, 0, 2, 3]), "b,s,2,3"),
    "reshape_deduces": ("b,s,6", lambda n, x: n.Reshape(x, [-1, 3]), "2*b*s,3"),
    "minus_one_proves_the_others": (
        "b,s,6",
        lambda n, x: reshape(n, x, dim(n, x, 0), dim(n, x, 1), -1, 3),
        "b!,s!,2,3",
    ),
    "a_computed_zero_copies": ("2,s,3", lambda n, x: reshape(n, x, dim(n, x, 1), -1), "A!,B"),
    "allowzero": ("2,s,3", lambda n, x: reshape(n, x, dim(n, x, 1), -1, allowzero=1), "s!,6"),
    "allowzero_with_a_zero": ("b,0", lambda n, x: reshape(n, x, 0, dim(n, x, 0), allowzero=1), "0,b"),
    "allowzero_swaps": ("b,s", lambda n, x: reshape(n, x, dim(n, x, 1), dim(n, x, 0), allowzero=1), "s,b"),
    "swapped_extents_may_be_copies": ("b,s", lambda n, x: reshape(n, x, dim(n, x, 1), dim(n, x, 0)), "A,B"),
    "merged_rows": ("b,s,4", lambda n, x: reshape(n, x, n.Mul(dim(n, x, 0), dim(n, x, 1)), 4), "b*s,4"),
    "merged_rows_and_minus_one": ("b,s,4", lambda n, x: reshape(n, x, n.Mul(dim(n, x, 0), dim(n, x, 1)), -1), "A!,B"),
    "nothing_to_copy": ("b,s", lambda n, x: reshape(n, x, dim(n, x, 0), 1, 1, dim(n, x, 1)), "b,1,1,s!"),
    "flat_and_back": ("b,s,4", flat_and_back, "b,A!,4"),
    "flat_and_back_with_a_residual": ("b,s,4", lambda n, x: n.Add(flat_and_back(n, x), x), "b,s,4"),
    "flat_and_back_after_a_proof": (
        "b,s,4",
        lambda n, x: flat_and_back(n, reshape(n, x, -1, dim(n, x, 1), 4)),
        "b,s!,4",
    ),
    "unfolded_heads": ("b,s,6", unfolded_heads, "b!,2,s,3"),
    "a_target_from_before_a_broadcast": (
        "b,4; c,4",
        lambda n, x, y: reshape(n, n.Add(x, y), dim(n, x, 0), 2, 2),
        "b,2,2",
    ),
    "a_negated_target": ("b,6", lambda n, x: reshape(n, x, n.Mul(dim(n, x, 0), -1), 3), "A,3"),
    "a_target_that_is_data": ("b,6; 1", lambda n, x, y: reshape(n, x, data(n, y), 6), "A,6"),
    # Other views
    "flatten": ("b,s,3", lambda n, x: n.Flatten(x, axis=-1), "b*s,3"),
    "flatten_all": ("b,3", lambda n, x: n.Flatten(x, axis=2), "3*b,1"),
    "squeeze": ("b,1,3", lambda n, x: n.Squeeze(x, [-2]), "b,3"),
    "squeeze_of_an_open_extent": ("b,1,3", lambda n, x: n.Squeeze(x), "-"),
    "unsqueeze": ("b,3", lambda n, x: n.Unsqueeze(x, [-1, 0]), "1,b,3,1"),
    "unsqueeze_by_data": ("b,3; 1", lambda n, x, y: n.Unsqueeze(x, data(n, y)), "A,B,C"),
    # Movement
    "transpose": ("b,s,3", lambda n, x: n.Transpose(x, perm=[1, 2, 0]), "s,3,b"),
    "transpose_reverses": ("b,s,3", lambda n, x: n.Transpose(x), "3,s,b"),
    "transpose_tells_the_rank": ("b,3", lambda n, x: n.Transpose(n.Squeeze(x), perm=[1, 0]), "A,B"),
    "expand": ("b,1; s", lambda n, x, y: n.Expand(x, join(n, 2, 1, n.Shape(y))), "2,b,s"),
    "torch_expand": ("1,s; b", lambda n, x, y: torch_expand(n, x, n.Shape(y), -1), "b,s"),
    "expand_by_data": ("3; 2", lambda n, x, y: n.Expand(x, data(n, y)), "A,3"),
    "tile": ("b,2", lambda n, x: n.Tile(x, join(n, 3, dim(n, x, 0))), "3*b,2*b"),
    "concat": ("b,2", lambda n, x: n.Concat(x, n.Neg(x), x, axis=-1), "b,6"),
    "concat_of_a_cache": ("p; s", cache_and_mask, "2 = A,A"),
    "a_part_that_may_be_empty": ("p,k; 2,3", lambda n, x, y: n.Concat(x, y, axis=0), "A!,3"),
    "parts_that_may_all_be_empty": ("p,k; s,3", lambda n, x, y: n.Concat(x, y, axis=0), "A,B"),
    "parts_that_agree": ("p,4; s,4", lambda n, x, y: n.Concat(x, y, axis=0), "A,4"),
    "a_list_beside_an_unknown_rank": ("p; s,2", lambda n, x, y: n.Concat(x, n.Squeeze(y), axis=0), "-"),
    "an_empty_list_joins_any_rank": ("p; s,2", lambda n, x, y: n.Concat(x, y, axis=0), "s,2"),
    "split_evenly": ("b,6", lambda n, x: n.Split(x, axis=1, outputs=3), "b,2"),
    "split_by_lengths": ("b,6", lambda n, x: n.Split(x, [4, 2], axis=1, outputs=2), "b,4"),
    "pad": ("b,s,3", lambda n, x: n.Pad(x, [0, 1, 2, 0, 0, 1]), "b,A!,6"),
    "pad_that_crops": ("b,3", lambda n, x: n.Pad(x, [0, -1, 0, 0]), "b,A"),
    # Indexing
    "gather": ("5,3; b,s", lambda n, x, y: n.Gather(x, indices(n, y)), "b,s,3"),
    "gather_elements": ("4,3; 4,s", lambda n, x, y: n.GatherElements(x, indices(n, y), axis=1), "4,s"),
    "gather_nd": ("4,5,3; b,s,2", lambda n, x, y: n.GatherND(x, indices(n, y)), "b,s,3"),
    "slice": ("b,9", lambda n, x: n.Slice(x, [0, -7], [HIGHEST, 100], [0, 1], [1, 3]), "b,3"),
    "slice_may_run_out": ("b,3", lambda n, x: n.Slice(x, [0], [2]), "A,3"),
    "slice_to_its_own_end": ("b,3", lambda n, x: n.Slice(x, [0], dim(n, x, 0)), "b,3"),
    "slice_of_a_table": ("s", lambda n, x: n.Add(n.Slice(ones(2), [0], n.Shape(x)), x), "s"),
    "last_of_none": ("s", lambda n, x: n.Slice(x, [-1], [HIGHEST]), "A"),
    "last_of_some": ("s,4", lambda n, x: n.Slice(n.Reshape(x, [0, -1]), [-1], [HIGHEST]), "1,4"),
    "slice_of_unknown_axes": ("b,3; 1", lambda n, x, y: n.Slice(x, [0], [2], data(n, y)), "A,B"),
    # Reductions
    "reduce": ("b,s,3", lambda n, x: n.ReduceSum(x, [1]), "b,1,3"),
    "reduce_and_drop": ("b,s,3", lambda n, x: n.ReduceMean(x, axes=[0, -1], keepdims=0), "s"),
    "reduce_all": ("b,3", lambda n, x: n.ReduceSum(x), "1,1"),
    "reduce_nothing": ("b,3", lambda n, x: n.ReduceSum(x, noop_with_empty_axes=1), "b,3"),
    "arg_max": ("b,3", lambda n, x: n.ArgMax(x, axis=1, keepdims=0), "b"),
    "top_k": ("b,3", lambda n, x: n.TopK(x, [2], outputs=2), "b,2"),
    # Products
    "mat_mul": ("b,1,s,3; 2,3,t", lambda n, x, y: n.MatMul(x, y), "b,2,s,t"),
    "mat_mul_by_a_vector": ("b,s,3; 3", lambda n, x, y: n.MatMul(x, y), "b,s"),
    "gemm": ("3,b; s,3", lambda n, x, y: n.Gemm(x, y, transA=1, transB=1), "b,s"),
    "einsum": ("b,s,3; 1,t,3", lambda n, x, y: n.Einsum(x, y, equation="bik, bjk -> bji"), "b,t,s"),
    "einsum_with_an_ellipsis": ("b,3", lambda n, x: n.Einsum(x, equation="...k->..."), "-"),
    "mat_mul_n_bits": ("b,s,16", mat_mul_n_bits, "b,s,3"),
    # Images
    "fused_conv": ("1,2,3; b,4,3", lambda n, x, y: n.FusedConv(x, ones(4, 2, 1), "", y, domain="tyke"), "b,4,3"),
    "conv": ("b,2,h,9", lambda n, x: n.Conv(x, ones(4, 2, 3, 3), pads=[1, 0, 1, 1], strides=[1, 2]), "b,4,h,4"),
    "conv_shrinks": ("b,2,h", lambda n, x: n.Conv(x, ones(4, 2, 2), dilations=[2]), "b,4,A"),
    "pad_then_conv": ("b,2,h", lambda n, x: n.Conv(n.Pad(x, [0, 0, 2, 0, 0, 0]), ones(4, 2, 3)), "b,4,h"),
    "branches_of_one_stride": ("1,2,h", branches_of_one_stride, "2 = A,A"),
    "conv_transpose": ("b,2,3", lambda n, x: n.ConvTranspose(x, ones(2, 3, 2), group=2), "b,6,A"),
    "pool_that_rounds_up": (
        "b,2,5",
        lambda n, x: n.AveragePool(x, kernel_shape=[2], strides=[2], ceil_mode=1),
        "b,2,A",
    ),
    "global_pool": ("b,2,h,3", lambda n, x: n.GlobalAveragePool(x), "b,2,1,1"),
    "resize_by_scales": ("b,h,4", lambda n, x: n.Resize(x, "", np.array([1, 2, 0.5], np.float32)), "b,2*h,A"),
    "resize_to_sizes": ("b,3; h", lambda n, x, y: n.Resize(x, "", "", join(n, dim(n, x, 0), n.Shape(y))), "b,h"),
}
