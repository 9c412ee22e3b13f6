"""Array types, and two operations that NumPy lacks or is slow at."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]
Bools = NDArray[np.bool_]
# NumPy or CuPy floats. Thinc's own types cannot be indexed by a NumPy array.
DeviceArray = Any


def is_among(values: Ints, wanted: Ints) -> Bools:
    """`np.isin`, for a sorted `wanted`."""
    return wanted.take(wanted.searchsorted(values), mode="clip") == values


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each pair, concatenated."""
    shifts = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return shifts + np.arange(len(shifts))
