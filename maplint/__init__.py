"""A linter for C loops and OpenCL kernels."""

__version__ = "0.1.0"
