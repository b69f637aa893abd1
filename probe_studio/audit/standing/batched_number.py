"""A number with one value for each of many poses, so that a probe's own code can run on them all at once.

It works as a graphics card runs a shader. At an `if` on which the poses disagree, the run follows the
majority, and the others drop out to be run again among themselves.
"""

from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray


class NeedsOnePose(TypeError):
    """The code asked for something that a batch cannot give, so its poses must be run one by one."""


class BatchedNumber(NDArrayOperatorsMixin):
    """`following` is shared by every number of one run. The values of a pose that has left mean nothing."""

    __slots__ = ("following", "values")

    def __init__(self, values: NDArray[Any], following: NDArray[np.bool_]) -> None:
        self.values, self.following = values, following

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **_: object) -> "BatchedNumber":
        if method != "__call__":
            raise NeedsOnePose
        # Ignoring `out` makes `+=` give a new number, as it does for a float.
        return BatchedNumber(ufunc(*map(_values_of, inputs)), self.following)

    def __bool__(self) -> bool:
        true = self.values.astype(bool, copy=False)
        majority = bool(2 * np.count_nonzero(true & self.following) >= np.count_nonzero(self.following))
        self.following &= true == majority
        return majority

    def __round__(self, digits: int = 0) -> "BatchedNumber":
        return BatchedNumber(self.values.round(digits), self.following)

    def __format__(self, _: str) -> str:
        return ""  # Nobody reads the reasons of such a run.

    def __float__(self) -> NoReturn:
        raise NeedsOnePose


def as_columns(numbers: tuple[float, ...], following: NDArray[np.bool_]) -> NDArray[np.float64]:
    """A column for each number, plain or batched, and a row for each pose that still follows."""
    table = np.empty((len(following), len(numbers)))
    for column, number in enumerate(numbers):
        table[:, column] = _values_of(number)
    return table.compress(following, axis=0)


def _values_of(number: object) -> Any:
    return number.values if isinstance(number, BatchedNumber) else number
