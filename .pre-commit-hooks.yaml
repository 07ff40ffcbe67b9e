- id: maplint
  name: maplint
  description: Says which C loops and OpenCL kernels are slow or wrong, and what to change.
  # The flag also skips C++ and Python with no kernel in a string, which the pattern below cannot tell.
  entry: maplint check --force-exclude
  language: python
  # pre-commit has no file type for OpenCL.
  files: \.(c|h|cl|clh|ocl|opencl|py|cc|hh|[ch](pp|xx|\+\+)|inl|ipp|tpp)$
  # maplint uses every core itself, and reports a header once only if one run sees all who include it.
  require_serial: true
