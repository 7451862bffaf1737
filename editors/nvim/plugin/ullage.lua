-- Start-up runs this file alone. Everything else loads on first use.
if vim.g.loaded_ullage then
  return
end
vim.g.loaded_ullage = true

vim.api.nvim_create_user_command("Ullage", function(invocation)
  require("ullage.commands").run(invocation)
end, {
  desc = "Chat with a coding agent",
  nargs = "*",
  range = true,
  bang = true,
  complete = function(lead, line, column)
    return require("ullage.commands").complete(lead, line:sub(1, column))
  end,
})

local mapped = "toggle chat new context summary sessions switch compact stop attach allow deny"
for name in mapped:gmatch("%S+") do
  local command = ("<Cmd>Ullage %s<CR>"):format(name)
  vim.api.nvim_set_keymap("n", ("<Plug>(ullage-%s)"):format(name), command, { noremap = true })
end
vim.api.nvim_set_keymap(
  "x",
  "<Plug>(ullage-attach)",
  ":Ullage attach<CR>",
  { noremap = true, silent = true }
)
