"""Whether an innermost loop can be vectorized, at what gain, and on which boundaries its accesses lie."""
