"""Generates kernels, runs them, and checks the results against NumPy."""
