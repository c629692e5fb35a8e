"""Names for the array types that the explainers pass around."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

#: Rows as users hold them.
Table = pd.DataFrame | NDArray[Any]
#: One row as users hold it: a Series, a one-row frame, a mapping by column, or values in column order.
Row = Any
