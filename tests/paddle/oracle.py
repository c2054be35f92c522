"""What a file in cases/ is written with. docs/testing.md has the guide."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = Sequence[int]
T = TypeVar("T")

# The numbers that `dtype` attributes hold.
DTYPE = {
    "bool": 0,
    "int16": 1,
    "int32": 2,
    "int64": 3,
    "float16": 4,
    "float32": 5,
    "float64": 6,
    "uint8": 20,
    "int8": 21,
    "complex64": 23,
    "complex128": 24,
}
NARROW_INTEGERS = ("int8", "uint8", "int16")
COMPLEXES = ("complex64", "complex128")


@dataclass
class Lod:
    """A tensor that holds sequences: `Lod(rows, [[0, 2, 5]])`."""

    array: Array
    offsets: Sequence[Sequence[int]]


@dataclass
class Weight:
    """An argument of an `Fn` that is exported as a parameter, not as an input."""

    array: Array


@dataclass
class Op:
    """One legacy op. Paddle 2.6 runs it, and Paddle 3 translates it to PIR and runs that.

    Inputs and attributes that are None are left out.
    """

    type: str
    # Slot to array, `Lod`, or list of these.
    inputs: dict[str, Any]
    attrs: dict[str, Any] = field(default_factory=dict)
    # The slots to compare, or a dict from slot to its number of variables. The other outputs that
    # Paddle requires are added, and not compared.
    outputs: Sequence[str] | dict[str, int] = ("Out",)
    # Optional outputs to add without comparing them.
    unchecked: Sequence[str] = ()
    # Output slot to the input slot whose variable it overwrites.
    inplace: dict[str, str] = field(default_factory=dict)
    # For an op that Paddle cannot run: slot to values from a formula. Replaces `outputs`.
    expect: dict[str, Any] | None = None
    # Scull must refuse the case with a message that contains this. Paddle is not asked.
    error: str | None = None
    # False where Paddle 3's translation or kernel is at fault.
    pir: bool = True


class Fn:
    """A function of tensors, which Paddle exports and runs. It returns a tensor or several.

    Arrays among the arguments become inputs, `Weight`s become parameters, and anything else is
    passed as it is. `pir` and `legacy` choose the formats. `dynamic` declares the inputs' sizes as
    unknown. `jit` exports through paddle.jit.save, which is slower, but turns Python's `if`,
    `while` and `for` on tensors into control flow. `expect` lists results from a formula, for an
    export that Paddle cannot run on a CPU.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        pir: bool = True,
        legacy: bool = False,
        dynamic: bool = False,
        jit: bool = False,
        expect: Sequence[Array] | None = None,
        error: str | None = None,
    ) -> None:
        self.function, self.arguments = function, arguments
        self.pir, self.legacy, self.dynamic, self.jit = pir, legacy, dynamic, jit
        self.expect, self.error = expect, error


class Draw:
    """The seeded randomness of one case. Ranges include both ends."""

    def __init__(self, *seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        # Which option each call of choice() or flag() took: the fixtures cover them all.
        self.choices: set[tuple[str, str]] = set()

    def _pick(self, count: int) -> int:
        index = int(self.rng.integers(count))
        caller = sys._getframe(2)
        self.choices.add((f"{caller.f_code.co_name}:{caller.f_lasti}", str(index)))
        return index

    def choice(self, *options: T) -> T:
        return options[self._pick(len(options))]

    def flag(self) -> bool:
        return self._pick(2) == 1

    def integer(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def integers(self, count: int, low: int, high: int) -> list[int]:
        return [self.integer(low, high) for _ in range(count)]

    def real(self, low: float, high: float) -> float:
        return round(float(self.rng.uniform(low, high)), 3)

    def axis(self, rank: int) -> int:
        """An axis, counted from either end."""
        return self.integer(-rank, rank - 1) if rank else 0

    def axes(self, rank: int, count: int | None = None) -> list[int]:
        """Different axes in any order, each counted from either end."""
        count = self.integer(min(rank, 1), rank) if count is None else count
        return [axis - rank * self.integer(0, 1) for axis in self.permutation(rank)[:count]]

    def permutation(self, count: int) -> list[int]:
        return [int(index) for index in self.rng.permutation(count)]

    def shape(
        self, min_rank: int = 0, max_rank: int = 4, largest: int = 4, empty: bool = False
    ) -> list[int]:
        """With `empty`, one shape in ten has a dimension of 0."""
        shape = self.integers(self.integer(min_rank, max_rank), 1, largest)
        if empty and shape and self.integer(0, 9) == 0:
            shape[self.axis(len(shape))] = 0
        return shape

    def broadcast_from(self, shape: Shape) -> list[int]:
        """A shape that broadcasts to this one."""
        kept = shape[self.integer(0, len(shape)) :] if self.integer(0, 1) else shape
        return [size if self.integer(0, 2) else 1 for size in kept]

    def lod(self, most: int = 3, shortest: int = 1, longest: int = 4) -> list[int]:
        """The offsets of up to `most` sequences. The last one is the number of rows."""
        lengths = self.integers(self.integer(1, most), shortest, longest)
        return [sum(lengths[:count]) for count in range(len(lengths) + 1)]

    def floats(
        self, shape: Shape, low: float = -2, high: float = 2, dtype: str = "float32"
    ) -> Array:
        """Values with three decimals, which keeps the fixtures short."""
        if "complex" in dtype:
            real, imag = self.rng.uniform(low, high, (2, *shape)).round(3)
            return np.asarray(real + 1j * imag, dtype)
        return np.asarray(self.rng.uniform(low, high, shape).round(3), dtype)

    def ints(self, shape: Shape, low: int = -9, high: int = 9, dtype: str = "int64") -> Array:
        return np.asarray(self.rng.integers(low, high + 1, shape), dtype)

    def extremes(self, shape: Shape, dtype: str) -> Array:
        """Integers from the whole range of their dtype, so that arithmetic on them wraps."""
        return self.ints(shape, np.iinfo(dtype).min, np.iinfo(dtype).max, dtype)

    def bools(self, shape: Shape) -> Array:
        return self.ints(shape, 0, 1, "bool")

    def distinct(self, shape: Shape, dtype: str = "float32") -> Array:
        """Values with no ties, for ops that sort or select. Floats lie in (0, 1)."""
        count = int(np.prod(shape))
        values = self.rng.permutation(count).reshape(shape) + 1
        return np.asarray((values / (count + 1)).round(5) if "float" in dtype else values, dtype)

    def tensor(self, shape: Shape, dtype: str = "float32") -> Array:
        """Small values of any dtype."""
        if "float" in dtype or "complex" in dtype:
            return self.floats(shape, dtype=dtype)
        if dtype == "bool":
            return self.bools(shape)
        return self.ints(shape, 0 if dtype == "uint8" else -9, 9, dtype)


Maker = Callable[[Draw, str], Op | Fn]
GENERATORS: list[tuple[Maker, str]] = []


def cases(*names: str) -> Callable[[Maker], Maker]:
    """Registers `function(draw, name)` as a generator of cases, once for each op name."""

    def register(function: Maker) -> Maker:
        GENERATORS.extend((function, name) for name in names)
        return function

    return register
