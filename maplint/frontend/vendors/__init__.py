"""Makes the vendors' dialects of OpenCL C readable to clang: their syntax is respelled, and their names declared."""
