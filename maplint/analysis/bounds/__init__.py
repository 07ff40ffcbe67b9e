"""Accesses that leave their object, read local memory that nothing wrote, or miss the alignment of a vector."""
