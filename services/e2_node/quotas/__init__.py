"""Real CPU quotas: each cell has a worker container, whose CFS quota follows the cell's share."""
