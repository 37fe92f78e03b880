"""BoTorch's acquisition classes with their inner loops on NumPy and numba. Like BoTorch, everything here maximises."""
