"""A number with one value for each of many poses, so that a probe's own code can run on them all at once.

It works as a graphics card runs a shader. At an `if` on which the lanes disagree, the run follows the
majority, and the others drop out to be run again among themselves.
"""

from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray


class NeedsOnePose(TypeError):
    """The code asked for something that lanes cannot give, so its poses must be run one by one."""


class Lanes(NDArrayOperatorsMixin):
    """`following` is shared by every number of one run. The values of a lane that has left mean nothing."""

    __slots__ = ("following", "values")

    def __init__(self, values: NDArray[Any], following: NDArray[np.bool_]) -> None:
        self.values, self.following = values, following

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **_: object) -> "Lanes":
        # Ignoring `out` makes `+=` give a new number, as it does for a float.
        return Lanes(ufunc(*map(values_of, inputs)), self.following)

    def __bool__(self) -> bool:
        true = self.values.astype(bool, copy=False)
        majority = bool(2 * np.count_nonzero(true & self.following) >= np.count_nonzero(self.following))
        self.following &= true == majority
        return majority

    def __round__(self, digits: int = 0) -> "Lanes":
        return Lanes(self.values.round(digits), self.following)

    def __format__(self, _: str) -> str:
        return ""  # Nobody reads the reasons of such a run.

    def __float__(self) -> NoReturn:
        raise NeedsOnePose


def values_of(number: object) -> Any:
    return number.values if isinstance(number, Lanes) else number
