"""Reads host code in C, C++ and Python without running it: the kernels in its strings, and the values in view."""
