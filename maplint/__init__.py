"""A linter for C loops and OpenCL kernels."""

__version__ = "0.2.0"
