"""This module names the array types that the engine passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.int64]
Cases = NDArray[np.int32]
Keys = NDArray[np.uint64]

# Iterations × cases: how often a case is in the training set. 0 is a test case.
Counts = NDArray[np.int32]
NOT_DRAWN = -1
