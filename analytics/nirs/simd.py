"""What makes the inner loops fast: LLVM vectors for three steps that the compiler would leave scalar.

LLVM fits the vectors to whatever the processor has. Nothing here checks bounds: callers pad their arrays.
"""

from typing import Any, cast

from llvmlite import ir
from numba import extending, njit, types

from analytics.jit import Function

LANES = 8
WORD_BITS = 64

intrinsic: Any = extending.intrinsic  # whose callers leave out the first parameter


def hot_kernel(function: Function) -> Function:
    """A kernel for inner loops: it cannot allocate, counts no references and tests no divisor for zero."""
    options: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False}
    return cast(Function, njit(cache=True, nogil=True, **options)(function))


def _vector_at(context: Any, builder: Any, array_type: Any, array: Any, index: Any, width: int) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), ir.VectorType(ir.DoubleType(), width).as_pointer())


def _repeated(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))


@intrinsic
def store_cubic(typing: Any, out: Any, index: Any, x: Any, c0: Any, c1: Any, c2: Any, c3: Any) -> Any:
    """out[index + i] = c0 + c1 (x + i) + c2 (x + i)^2 + c3 (x + i)^3, for i below LANES."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start, *coefficients = (_repeated(builder, value) for value in arguments[2:])
        points = builder.fadd(start, ir.Constant(start.type, [float(lane) for lane in range(LANES)]))
        total = coefficients.pop()
        for coefficient in reversed(coefficients):
            total = builder.fadd(
                builder.fmul(total, points, flags=["contract"]), coefficient, flags=["contract"]
            )
        builder.store(total, _vector_at(context, builder, out, arguments[0], arguments[1], LANES), align=8)

    return types.void(out, types.intp, *[types.float64] * 5), generate


@intrinsic
def greater_bits(typing: Any, left: Any, left_index: Any, right: Any, right_index: Any) -> Any:
    """A word whose bit i says whether left[left_index + i] > right[right_index + i]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sides = [
            builder.load(_vector_at(context, builder, array_type, array, index, WORD_BITS), align=8)
            for array_type, array, index in [(left, *arguments[:2]), (right, *arguments[2:])]
        ]
        return builder.bitcast(builder.fcmp_ordered(">", *sides), ir.IntType(WORD_BITS))

    return types.int64(left, types.intp, right, types.intp), generate


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """The position of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate
