---Keeping a window at the end of a buffer that grows.

local M = {}

local function line_count(window)
  return vim.api.nvim_buf_line_count(vim.api.nvim_win_get_buf(window))
end

---The user is reading when the cursor has left the last line or, in a window that they are not
---in, when they have scrolled that line away.
---@param window integer
---@return boolean
function M.follows(window)
  if window == vim.api.nvim_get_current_win() then
    return vim.fn.line(".") == line_count(window) and vim.fn.mode() == "n"
  end
  return vim.fn.line("w$", window) == line_count(window)
end

---Put the last line at the bottom. `zb` would leave the window blank under a paragraph that is
---taller than it (Neovim 0.12).
---@param window integer
function M.to_end(window)
  local info, last = vim.fn.getwininfo(window)[1], line_count(window)
  local top, rows = last + 1, 0
  while top > 1 and rows < info.height do
    top = top - 1
    local range = { start_row = top - 1, end_row = top - 1 }
    rows = rows + vim.api.nvim_win_text_height(window, range).all
  end
  local skipped = math.max(rows - info.height, 0) * (info.width - info.textoff)
  vim.api.nvim_win_call(window, function()
    vim.fn.winrestview({ lnum = last, col = 0, topline = top, skipcol = skipped })
  end)
end

return M
