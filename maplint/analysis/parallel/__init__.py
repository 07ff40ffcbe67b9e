"""What the pragmas on a loop promise, and what breaks the promise."""
