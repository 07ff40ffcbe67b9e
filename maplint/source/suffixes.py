"""The endings of the files that maplint reads."""

KERNEL_SOURCES = (".cl", ".opencl", ".ocl")
OPENCL = (*KERNEL_SOURCES, ".clh")
SOURCES = (".c", *KERNEL_SOURCES)  # compiled by themselves
HEADERS = (".h", ".clh")
