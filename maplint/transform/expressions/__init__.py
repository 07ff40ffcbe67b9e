"""Transformations of single expressions: hoisting, strength reduction, and narrowing to `float`."""
