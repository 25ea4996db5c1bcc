"""The kinds of array, by which kernels also get their signatures."""

from typing import Any

import numpy as np

Ints = np.ndarray[tuple[Any, ...], np.dtype[np.int64]]
Floats = np.ndarray[tuple[Any, ...], np.dtype[np.float64]]
Mask = np.ndarray[tuple[Any, ...], np.dtype[np.bool_]]
IntTable = np.ndarray[tuple[int, int], np.dtype[np.int64]]
MaskTable = np.ndarray[tuple[int, int], np.dtype[np.bool_]]
FloatTable = np.ndarray[tuple[int, int], np.dtype[np.float64]]
