"""Matrix products, Einsum and Det."""

from fractions import Fraction

import numpy as np

from sweep import Case, round_to, sweep, wide

# Vectors, stacks that broadcast, and empty operands.
PRODUCTS = [
    ((3, 4), (4, 5)),
    ((4,), (4,)),
    ((4,), (2, 4, 3)),
    ((2, 3, 4), (4,)),
    ((2, 1, 3, 4), (3, 4, 2)),
    ((2, 3, 1, 4), (1, 4, 5)),
    ((3, 1), (1, 2)),
    ((2, 0), (0, 3)),
    ((0, 1, 2, 3), (1, 5, 3, 4)),
]
# Rows, depth and columns on both sides of a vector, a tile, a panel and a block.
SIZES = [(1, 37, 150), (1, 400, 330), (2, 17, 65), (3, 401, 15), (7, 16, 64), (13, 390, 33), (149, 5, 530)]


def product_shapes(make):
    return PRODUCTS + [((m, k), (k, n)) for m, k, n in (SIZES if make.thorough else SIZES[2:3])]


def modular(x):
    """Floats as float64, and integers as uint64, whose products wrap to the right low bits."""
    return wide(x) if wide(x).dtype != object else x.astype(np.uint64)


def operand(make, T, shape):
    return make.any(T, shape) if T.is_integer else make(T, shape, -1, 1)


def size_of_terms(function, *operands):
    return function(*(np.abs(x.astype(np.float64)) for x in operands))


@sweep("MatMul")
def mat_mul(make, T):
    for left, right in product_shapes(make):
        a, b = operand(make, T, left), operand(make, T, right)
        for constants in ([], [1]):
            yield Case([a, b], modular(a) @ modular(b), size_of_terms(np.matmul, a, b), constants=constants)
    if T.is_float:
        special = round_to([[np.nan, 1, np.inf, -0.0] * 40, [2, 3, 1, 0] * 40], T)
        for rows in (1, 8):
            with np.errstate(invalid="ignore"):
                yield Case([np.ones((rows, 2), T), special], np.ones((rows, 2)) @ wide(special), constants=[1])


@sweep("Gemm")
def gemm(make, version, T):
    def case(m, k, n, c_shape, alpha=1, beta=1, constants=(), transA=0, transB=0):
        a, b = operand(make, T, (m, k)), operand(make, T, (k, n))
        c = np.zeros((), T) if c_shape is None else operand(make, T, c_shape)
        y = alpha * wide(round_to(modular(a) @ modular(b), T if T.is_integer else "double")) + beta * wide(c)
        magnitude = abs(alpha) * size_of_terms(np.matmul, a, b) + abs(beta) * np.abs(c.astype(np.float64))
        inputs = [a.T if transA else a, b.T if transB else b, None if c_shape is None else c]
        settings = dict(alpha=float(alpha), beta=float(beta), transA=transA, transB=transB)
        return Case(inputs, y, magnitude, constants=constants, broadcast=1 if version < 7 else None, **settings)

    for c_shape in [(), (1,), (5,), (1, 5), (3, 1), (3, 5)] + [None] * (version >= 11):
        yield case(3, 4, 5, c_shape, 2, -3)
    yield case(2, 0, 3, (3,))
    yield case(0, 2, 3, (3,))
    for turn, (m, k, n) in enumerate(SIZES if make.thorough else SIZES[2:3]):
        yield case(m, k, n, (n,), transB=1)
        yield case(m, k, n, (m, 1), transA=1, transB=turn % 2, constants=[1, 2])
    for rows, c_shape in [((), (5,)), ((2, 3), (5,)), ((2, 3), (2, 1, 1)), ((2, 0), ())] * (version >= 29):
        a, b, c = (operand(make, T, shape) for shape in [(*rows, 4), (4, 5), c_shape])
        y = np.asarray(wide(round_to(modular(a) @ modular(b), T if T.is_integer else "double")) + wide(c))
        magnitude = size_of_terms(np.matmul, a, b) + 1
        yield Case([a, b, c], y, magnitude, constants=[1])
        yield Case([a.swapaxes(-1, -2) if rows else a, b.T, c], y, magnitude, transA=1, transB=1)
    one = np.ones((1, 1), T)
    if T.is_float:
        yield case(17, 3, 16, (17, 16), 0.5, 0.25)
        yield Case([one, one, round_to([[np.nan]], T)], [one], beta=0.0)
    else:
        yield Case([7 * one, one, one], 3 * one, alpha=0.5, beta=0.25)


@sweep("GroupedMatMul")
def grouped_mat_mul(make, T, Tind):
    for turn, (m, k, n, choices) in enumerate(
        [(5, 4, 3, 2), (1, 37, 70, 3), (40, 9, 17, 1), (0, 2, 3, 2), (2, 0, 3, 2)]
    ):
        a, b, bias = (operand(make, T, shape) for shape in [(m, k), (4, k, n), (4, n)])
        groups = make(Tind, (m, choices), 0, 3)
        y = np.einsum("mk,mskn->msn", wide(a), wide(b)[groups])
        yield Case([a, b, groups, bias], y + wide(bias)[groups], magnitude=k + 1.0, constants=[1] * (turn % 2))
        yield Case([a, b.swapaxes(1, 2), groups], y, magnitude=k, transB=1, constants=[1] * (1 - turn % 2))


def parameters(make, T, shape, left, form, draw):
    """Scales or zero points for an operand: as they are passed, and as they broadcast against it."""
    if form == "scalar" or len(shape) < 2:
        values = draw(T, ())
        return values, wide(values)
    kept = (*shape[:-1], 1) if left else (*shape[:-2], 1, shape[-1])
    values = draw(T, kept)
    return values.ravel() if len(shape) == 2 else values, wide(values)


@sweep("MatMulInteger", pairs=("T1", "T2"))
def mat_mul_integer(make, T1, T2):
    for turn, (left, right) in enumerate(product_shapes(make)):
        a, b = make.any(T1, left), make.any(T2, right)
        yield Case([a, b], a.astype(np.int64) @ b.astype(np.int64), constants=[1] * (turn % 2))
        for form in ("scalar", "each"):
            a_zero, a_shift = parameters(make, T1, left, True, form, make.any)
            b_zero, b_shift = parameters(make, T2, right, False, form, make.any)
            y = np.asarray(a - a_shift, np.int64) @ np.asarray(b - b_shift, np.int64)
            yield Case([a, b, a_zero, b_zero], y, constants=[1, 3] * (1 - turn % 2))
    for low_or_high in ("min", "max"):  # neighbouring products whose sum passes 16 bits
        a, b = np.full((7, 70), T1.info.max, T1), np.full((70, 20), getattr(T2.info, low_or_high), T2)
        yield Case([a, b], a.astype(np.int64) @ b.astype(np.int64), constants=[1])


@sweep("QLinearMatMul", pairs=("T1", "T2"))
def q_linear_mat_mul(make, T1, T2, T3, TS="float"):
    def codes(T, shape):
        return make.any(T, shape) if T.is_integer else make(T, shape)

    def powers_of_two(T, shape):
        """Scaling by these is exact, so that ties are real."""
        return round_to(2.0 ** make.rng.integers(-5, -2, shape), T)

    integers = T1.is_integer and T2.is_integer and T3.is_integer
    for turn, (left, right) in enumerate(PRODUCTS + [((m, k), (k, n)) for m, k, n in SIZES[2:5] if integers]):
        inputs, real = [], []
        for T, shape, is_left in ((T1, left, True), (T2, right, False)):
            form = ("scalar", "each")[(turn >> is_left) % 2]
            x = codes(T, shape)
            scale, factor = parameters(make, TS, shape, is_left, form, powers_of_two)
            zero, shift = parameters(make, T, shape, is_left, form, codes)
            inputs += [x, scale, zero]
            real.append(np.asarray((wide(x) - shift) * factor, np.float64))
        y_zero = make(T3, (), 0, 3)
        y = real[0] @ real[1] / 0.5
        y = np.clip((np.rint(y) if T3.is_integer else y) + float(y_zero), float(T3.info.min), float(T3.info.max))
        yield Case([*inputs, round_to(0.5, TS), y_zero], y, constants=[3] * (turn % 3 == 0))


EQUATIONS = [
    ("ij,jk->ik", [(7, 18), (18, 17)]),
    ("bhqd, bhkd -> bhqk", [(2, 3, 4, 5), (2, 3, 6, 5)]),
    ("bqhd,bkhd->bkhq", [(2, 4, 3, 5), (2, 6, 3, 5)]),
    ("ij", [(2, 3)]),
    ("ba", [(2, 3)]),
    ("aB,Bc", [(2, 3), (3, 4)]),
    ("aB", [(2, 3)]),
    ("ii", [(4, 4)]),
    ("...ii->...i", [(2, 3, 3)]),
    ("iji->j", [(3, 2, 3)]),
    ("i,i", [(37,), (37,)]),
    ("i,j->", [(3,), (4,)]),
    ("i,j,k->kij", [(2,), (3,), (4,)]),
    ("ab,cd,bc->ad", [(2, 3), (4, 5), (3, 4)]),
    ("i,i,i->i", [(5,), (5,), (5,)]),
    ("...ij,...jk", [(2, 1, 3, 4), (1, 5, 4, 2)]),
    ("i...j,j...->...i", [(2, 3, 4, 5), (5, 4)]),
    ("ij,ij->j", [(1, 3), (4, 3)]),
    (",i->i", [(), (3,)]),
    ("->", [()]),
    ("ij,jk", [(2, 0), (0, 3)]),
    ("ij->j", [(2, 0)]),
]


@sweep("Einsum")
def einsum(make, T):
    for equation, shapes in EQUATIONS:
        inputs = [operand(make, T, shape) for shape in shapes]
        magnitude = size_of_terms(lambda *terms, equation=equation: np.einsum(equation, *terms), *inputs)
        yield Case(inputs, np.einsum(equation, *map(modular, inputs)), magnitude, equation=equation)


def exact_determinant(matrix):
    """By expansion along the first row."""
    if len(matrix) == 0:
        return Fraction(1)
    minors = (exact_determinant(np.delete(matrix[1:], j, 1)) for j in range(len(matrix)))
    return sum((-1) ** j * Fraction(matrix[0, j]) * minor for j, minor in enumerate(minors))


@sweep("Det")
def det(make, T):
    for batch, side in [((), 2), ((2, 3), 3), ((2,), 5), ((3,), 1), ((2,), 0), ((0,), 2)]:
        x = make(T, (*batch, side, side), -1, 1)
        y = np.reshape([float(exact_determinant(wide(x)[at])) for at in np.ndindex(batch)], batch)
        yield Case([x], y, np.prod(np.abs(wide(x)).sum(-1), -1) if T.name == "double" else 1e-6)
    yield Case([round_to([[0, 1], [2, 0]], T)], np.array(-2.0))
    yield Case([round_to([[0, 1], [0, 2]], T)], np.array(0.0))
    yield Case([round_to([[0, 1], [np.nan, 2]], T)], np.array(np.nan))
    if T.name == "double":
        yield Case([np.diag([2.0**900, 2.0**900, 2.0**-900, 2.0**-899])], np.array(2.0))
