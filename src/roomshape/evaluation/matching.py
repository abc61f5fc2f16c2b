"""The assignment problem, which a plain install has no SciPy to solve."""

import numpy as np

from roomshape.geometry.sphere import Floats


def cheapest_matching(cost: Floats) -> float:
    """The least total cost of pairing every item of the smaller side, by shortest augmenting paths."""
    cost = cost if cost.shape[0] <= cost.shape[1] else cost.T
    rows, columns = cost.shape
    row_price, column_price = np.zeros(rows), np.zeros(columns + 1)
    owner = np.full(columns + 1, -1)  # The extra column is where each search starts.
    for row in range(rows):
        owner[columns], column = row, columns
        slack, came_from = np.full(columns + 1, np.inf), np.zeros(columns + 1, int)
        reached = np.zeros(columns + 1, bool)
        while owner[column] >= 0:
            reached[column] = True
            reduced = np.append(cost[owner[column]], np.inf) - row_price[owner[column]] - column_price
            closer = ~reached & (reduced < slack)
            slack[closer], came_from[closer] = reduced[closer], column
            column = int(np.where(reached, np.inf, slack).argmin())
            step = slack[column]
            row_price[owner[reached]] += step
            column_price[reached] -= step
            slack[~reached] -= step
        while column != columns:
            owner[column], column = owner[came_from[column]], int(came_from[column])
    taken = np.flatnonzero(owner[:columns] >= 0)
    return float(cost[owner[taken], taken].sum())
