"""What the passes and lowerings look for. A pattern takes the builder and the value so far, and gives a new one."""

from . import attention, control, convolution, elementwise, products, shapes

WEIGHTS = {
    elementwise.activation: 1,
    elementwise.gelu: 2,
    elementwise.normalization: 4,
    elementwise.narrow_island: 1,
    convolution.batch_norm_chain: 1,
    convolution.network: 5,
    convolution.wide_three_by_three: 1,
    convolution.quantized_network: 2,
    convolution.decoder_network: 3,
    convolution.quantized_layers: 3,
    convolution.scaled_conv_integer: 1,
    products.matmul: 4,
    products.gemm: 2,
    products.dequantized_operands: 1,
    products.scaled_integers: 1,
    products.embedding: 1,
    attention.attention: 6,
    shapes.shape_arithmetic: 6,
    shapes.no_ops: 2,
    shapes.duplicates: 1,
    shapes.computed_constant: 1,
}


def any_pattern(g, x):
    [pattern] = g.random.choices(list(WEIGHTS), list(WEIGHTS.values()))
    if g.chance(0.12):
        return g.pick(control.in_branch, control.in_loop, control.in_function)(g, x, pattern)
    return pattern(g, x)
