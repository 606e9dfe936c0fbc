"""Fits the linear test of which way an energy image faces."""

import numpy as np

from gaitwatch.arrays import Floats
from models.recipes import walks

MAX_VIEW_DEG = 65
RIDGE = 0.006


def fit(people: Floats) -> Floats:
    """(rows, columns), by ridge regression of energy images against their mirror images, in cells of 2×2 pixels."""
    energies = people["images"][:, :, 0][np.abs(people["view"][..., 0]) < MAX_VIEW_DEG] / walks.LEVELS
    count, rows, columns = energies.shape
    cells = energies.reshape(count, rows // 2, 2, columns // 2, 2).mean(axis=(2, 4))
    asymmetries = (cells - cells[..., ::-1]).reshape(count, -1)
    scatter = asymmetries.T @ asymmetries / count + RIDGE * np.eye(asymmetries.shape[1])
    weights = np.linalg.solve(scatter, asymmetries.mean(axis=0))
    return np.kron(weights.reshape(cells.shape[1:]), np.ones((2, 2)))
