"""A function in structured SSA form: a list of values, a tree of loops, and the path to each value."""
