"""The endings of the files that maplint reads."""

KERNEL_SOURCES = (".cl", ".opencl", ".ocl")
OPENCL = (*KERNEL_SOURCES, ".clh")
SOURCES = (".c", *KERNEL_SOURCES)  # compiled by themselves
HEADERS = (".h", ".clh")
PYTHON = (".py",)
# Of these, only the kernels in strings are read.
HOSTS_ONLY = (*PYTHON, ".cpp", ".cc", ".cxx", ".c++", ".hpp", ".hh", ".hxx", ".h++", ".inl", ".ipp", ".tpp")
HOSTS = (".c", ".h", *HOSTS_ONLY)
