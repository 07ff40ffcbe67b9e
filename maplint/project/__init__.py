"""Which files there are, and under which settings and compile flags each is read."""
