"""Searches of cheap functions: NSGA-II, L-BFGS-B and SLSQP."""
