"""Tests and subscripts that depend on what arrays hold, for the races of loops and of kernels alike."""
