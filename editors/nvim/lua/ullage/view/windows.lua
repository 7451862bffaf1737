---The plugin's side windows, told apart from the user's by a window variable.

local M = {}

---@alias ullage.Role "thread"|"composer"|"panel"

local plain = {
  number = false,
  relativenumber = false,
  signcolumn = "no",
  -- An empty fold column is the margin.
  foldcolumn = "1",
  winhighlight = "FoldColumn:NONE,CursorLineFold:NONE",
  statuscolumn = "",
  colorcolumn = "",
  cursorline = false,
  cursorcolumn = false,
  foldenable = false,
  diff = false,
  scrollbind = false,
  cursorbind = false,
  list = false,
  spell = false,
  wrap = true,
  linebreak = true,
  breakindent = true,
  showbreak = "NONE",
  smoothscroll = true,
  scrolloff = 0,
  fillchars = "eob: ,lastline: ",
  winfixwidth = true,
}

---@param window integer
---@param options table<string, any> Set as by `:setlocal`, so that no other buffer inherits them.
function M.set(window, options)
  for name, value in pairs(options) do
    vim.api.nvim_set_option_value(name, value, { win = window, scope = "local" })
  end
end

---@param window integer
---@param buffer integer
---@param options table<string, any>
function M.show(window, buffer, options)
  vim.w[window].ullage_buffer = buffer
  if vim.api.nvim_win_get_buf(window) ~= buffer then
    vim.api.nvim_win_set_buf(window, buffer)
  end
  M.set(window, vim.tbl_extend("force", plain, options))
end

---@param role ullage.Role
---@param buffer integer
---@param placement vim.api.keyset.win_config
---@return integer
function M.open(role, buffer, placement)
  local window = vim.api.nvim_open_win(buffer, false, placement)
  vim.w[window].ullage = role
  M.show(window, buffer, {})
  return window
end

---@param role ullage.Role
---@return integer[] windows In every tab page.
function M.all(role)
  return vim.tbl_filter(function(window)
    return vim.w[window].ullage == role
  end, vim.api.nvim_list_wins())
end

---@param role ullage.Role
---@return integer? window In this tab page.
function M.find(role)
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    return vim.w[window].ullage == role
  end)
end

local function is_users(window)
  return window ~= 0 and not vim.w[window].ullage and vim.fn.win_gettype(window) == ""
end

---The window that the user edits in: this one, else the previous, else the first.
---@return integer?
local function code_window()
  local candidates = { vim.fn.win_getid(), vim.fn.win_getid(vim.fn.winnr("#")) }
  return vim
    .iter(vim.list_extend(candidates, vim.api.nvim_tabpage_list_wins(0)))
    :find(function(window)
      return is_users(window)
        and not vim.wo[window].winfixbuf
        and vim.bo[vim.api.nvim_win_get_buf(window)].buftype == ""
    end)
end

---@return integer? buffer The current one, unless it is the plugin's own.
function M.code_buffer()
  local window = not vim.w.ullage and 0 or code_window()
  return window and vim.api.nvim_win_get_buf(window)
end

local function opposite_the_chat()
  local right = require("ullage.config").options.side == "right"
  return { mods = { split = right and "topleft" or "botright" } }
end

---Go to a buffer in the window that the user edits in, or in a new one.
---@param buffer integer
function M.edit(buffer)
  local window = code_window()
  if window then
    vim.api.nvim_set_current_win(window)
    vim.cmd("normal! m'")
  else
    vim.cmd.vsplit(opposite_the_chat())
  end
  vim.cmd.buffer({ count = buffer, mods = { hide = true } })
end

---What `:edit` or a picker opens in a side window moves to the code window.
local function evict(window)
  if window ~= vim.api.nvim_get_current_win() then
    return
  end
  local own, buffer = vim.w.ullage_buffer, vim.api.nvim_get_current_buf()
  if not vim.w.ullage or buffer == own then
    return
  elseif not vim.api.nvim_buf_is_loaded(own) then
    vim.w.ullage = nil
    return
  end
  -- The jump list also leads to the plugin's other buffers.
  if not vim.startswith(vim.bo.filetype, "ullage-") then
    local view = vim.fn.winsaveview()
    M.edit(buffer)
    vim.fn.winrestview(view)
  end
  vim.api.nvim_win_set_buf(window, own)
end

vim.api.nvim_create_autocmd("BufEnter", {
  group = vim.api.nvim_create_augroup("ullage.windows", {}),
  callback = function()
    if vim.w.ullage then
      vim.schedule_wrap(evict)(vim.api.nvim_get_current_win())
    end
  end,
})

---@param window integer
---@return boolean alone Whether it is all that this tab page shows.
function M.is_alone(window)
  return vim.deep_equal(vim.fn.winlayout(), { "leaf", window })
end

---@param window? integer
function M.close(window)
  if not (window and vim.api.nvim_win_is_valid(window)) then
    return
  end
  if M.is_alone(window) then
    vim.cmd.vnew(opposite_the_chat())
  end
  vim.api.nvim_win_close(window, true)
end

return M
