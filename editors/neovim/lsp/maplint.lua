return {
  cmd = { "maplint", "server" },
  -- A header is C++ to Neovim. In C++ and Python, the server reads only the kernels in strings.
  filetypes = { "c", "cpp", "opencl", "python" },
  root_markers = { "maplint.toml", "compile_commands.json", ".git" },
}
