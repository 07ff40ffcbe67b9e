-- Runs clangd and maplint on one buffer, and prints what Neovim holds after each step as JSON.
vim.lsp.config("clangd", { cmd = { vim.env.CLANGD, "--background-index=false" }, filetypes = { "c" } })
vim.lsp.enable("clangd")

local function await(what, sources)
  local function shown()
    local found = vim.tbl_map(function(each)
      return each.source
    end, vim.diagnostic.get(0))
    table.sort(found)
    return vim.fn.uniq(found)
  end
  local function has_come()
    return vim.deep_equal(shown(), sources)
  end
  assert(vim.wait(60000, has_come, 20), what .. ": the findings are from " .. vim.inspect(shown()))
end

vim.cmd.edit("a.c")
await("after opening", { "maplint" })
local seen = {}

vim.api.nvim_buf_set_lines(0, 0, 0, true, { "void " })
await("after a syntax error", { "clang", "maplint" })
vim.api.nvim_buf_set_lines(0, 0, 1, true, {})
await("after its removal", { "maplint" })

local here = { textDocument = vim.lsp.util.make_text_document_params(0), position = { line = 3, character = 13 } }
seen.hovers = {}
for _, client in ipairs(vim.lsp.get_clients({ bufnr = 0 })) do
  assert(vim.wait(60000, function()
    local reply = client:request_sync("textDocument/hover", here, 60000, 0)
    seen.hovers[client.name] = reply.result and reply.result.contents.value
    return reply.result ~= nil
  end, 20))
end

vim.lsp.buf.code_action({ apply = true, context = { only = { "source.fixAll" }, diagnostics = {} } })
await("after the fix", {})
seen.fixed = vim.api.nvim_buf_get_lines(0, 1, 3, true)

io.stdout:write(vim.json.encode(seen))
