---The plugin's own buffers, which stand for no file.

local M = {}

---@class ullage.BufferKind
---@field filetype string
---@field name? string
---@field prepare? fun(buffer: integer) Runs before the user's FileType autocommands.

---@param kind ullage.BufferKind
---@param on_gone fun(buffer: integer) Called while the text can still be read.
---@return integer
function M.create(kind, on_gone)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].modeline = false
  if kind.name then
    -- An unloaded buffer, or one from a restored session, may still hold the name.
    for _, info in ipairs(vim.fn.getbufinfo()) do
      if info.name == kind.name then
        vim.api.nvim_buf_delete(info.bufnr, { force = true })
      end
    end
    vim.api.nvim_buf_set_name(buffer, kind.name)
  else
    vim.bo[buffer].bufhidden = "wipe"
  end
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buffer,
    once = true,
    callback = function()
      on_gone(buffer)
      -- `:edit` would leave an empty husk on screen, which takes text and sends none.
      vim.schedule(function()
        M.delete(buffer)
      end)
    end,
  })
  if kind.prepare then
    kind.prepare(buffer)
  end
  vim.bo[buffer].filetype = kind.filetype
  return buffer
end

---@param buffer integer
---@return string
function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

---@param buffer integer
---@param text string
function M.set_text(buffer, text)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, "\n", { plain = true }))
end

---@param buffer? integer
function M.delete(buffer)
  if buffer and vim.api.nvim_buf_is_valid(buffer) then
    vim.api.nvim_buf_delete(buffer, { force = true })
  end
end

return M
