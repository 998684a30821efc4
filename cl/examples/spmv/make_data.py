"""Writes the .npy files beside it. With SciPy, the first three are indptr, indices and data."""

from pathlib import Path

import numpy as np

ROWS = 1000
ENTRIES = 8000

random = np.random.default_rng(1)
matrix = np.zeros((ROWS, ROWS), np.float32)
matrix.flat[random.choice(matrix.size, ENTRIES, replace=False)] = random.uniform(0.1, 1, ENTRIES)
x = random.uniform(0, 1, ROWS).astype(np.float32)
rows, columns = np.nonzero(matrix)

folder = Path(__file__).parent
np.save(folder / "row_starts.npy", np.searchsorted(rows, np.arange(ROWS + 1)).astype(np.int32))
np.save(folder / "columns.npy", columns.astype(np.int32))
np.save(folder / "values.npy", matrix[rows, columns])
np.save(folder / "x.npy", x)
np.save(folder / "y.npy", (matrix.astype(np.float64) @ x).astype(np.float32))
