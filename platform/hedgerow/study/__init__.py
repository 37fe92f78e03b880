"""Study files, and the grid of runs that they describe."""
