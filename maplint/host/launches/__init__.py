"""How a host program builds and launches its kernels, read without running it."""
