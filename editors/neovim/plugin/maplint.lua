-- Neovim takes .cl for Lisp.
vim.filetype.add({ extension = { cl = "opencl", clh = "opencl", ocl = "opencl", opencl = "opencl" } })

vim.api.nvim_create_autocmd("LspAttach", {
  group = vim.api.nvim_create_augroup("maplint", {}),
  callback = function(event)
    if vim.lsp.get_client_by_id(event.data.client_id).name ~= "maplint" then
      return
    end
    vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
    if vim.lsp.codelens.enable then -- since 0.12
      vim.lsp.codelens.enable(true, { bufnr = event.buf })
    end
  end,
})

vim.lsp.enable("maplint")
