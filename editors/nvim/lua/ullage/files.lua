---The user's file buffers: which are unsaved, reloading the others, and opening a location.

local say = require("ullage.say")

local M = {}

---@param buffer integer
---@return string? path Nil unless the buffer stands for a file.
function M.path_of(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  return vim.bo[buffer].buftype == "" and name ~= "" and name or nil
end

---@type string[]?
local reported

function M.report_unsaved()
  local paths = vim
    .iter(vim.fn.getbufinfo({ bufmodified = 1 }))
    :map(function(info)
      return M.path_of(info.bufnr)
    end)
    :totable()
  if not vim.deep_equal(paths, reported) then
    reported = paths
    require("ullage.server").notify_all("ullage/unsaved", { paths = paths })
  end
end

---Run `action` once, shortly, however often it is asked for until then.
local function debounced(action)
  local due = false
  return function()
    if not due then
      due = true
      vim.defer_fn(function()
        due = false
        action()
      end, 30)
    end
  end
end

---Report now, as a new server needs, and again whenever the set changes.
function M.watch_unsaved()
  reported = nil
  M.report_unsaved()
  vim.api.nvim_create_autocmd(
    { "TextChanged", "TextChangedI", "BufWritePost", "BufReadPost", "BufUnload", "BufLeave" },
    {
      group = vim.api.nvim_create_augroup("ullage.unsaved", {}),
      callback = debounced(M.report_unsaved),
    }
  )
end

local function reload(buffer, path)
  local file = vim.uv.fs_stat(path)
  local empty = vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer)) <= 1
  if file and not empty then
    vim.cmd("silent! checktime " .. buffer)
  elseif file and file.size > 1 then
    -- For a file that is newer than its buffer, :checktime would stop to ask.
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd("silent! edit")
    end)
  end
end

---Shell commands edit files too and name none, so every saved buffer is checked. An unsaved one
---is left alone, and Neovim warns when it is written over a newer file.
M.reload_soon = debounced(function()
  local autoread = vim.go.autoread
  vim.go.autoread = true
  for _, info in ipairs(vim.fn.getbufinfo({ bufloaded = 1 })) do
    if info.changed == 0 and M.path_of(info.bufnr) then
      reload(info.bufnr, info.name)
    end
  end
  vim.go.autoread = autoread
end)

---@param name string
---@param folder string
---@return string? path The existing file that `name` means, seen from `folder`.
function M.find(name, folder)
  local path = vim.fs.normalize(name, { expand_env = false })
  if vim.fn.isabsolutepath(path) == 0 then
    path = vim.fs.normalize(vim.fs.joinpath(folder, path), { expand_env = false })
  end
  return vim.fn.filereadable(path) == 1 and path or nil
end

---Read `path`, `path:12`, `path:12:3` or `path#L12` around a column of a line.
---@param text string
---@param column integer Counted from 1.
---@param folder string
---@return string? path
---@return integer? line
function M.location_at(text, column, folder)
  for word, after in text:gmatch("([^%s`'\"()%[%]<>,;*]+)()") do
    if after > column then
      local name, line = word:match("^(.-)[:#]L?(%d+)")
      local path = M.find(name or word:gsub("[.:!?]+$", ""), folder)
      if path then
        return path, tonumber(line)
      end
    end
  end
end

---Show a file in an ordinary window. The name never passes through an Ex command.
---@param path? string
---@param line? integer
function M.open(path, line)
  if not path then
    return say.warn("no file under the cursor.")
  end
  local buffer = vim.fn.bufadd(path)
  vim.bo[buffer].buflisted = true
  require("ullage.view.windows").edit(buffer)
  if line then
    local row = math.max(1, math.min(line, vim.api.nvim_buf_line_count(buffer)))
    vim.api.nvim_win_set_cursor(0, { row, 0 })
    vim.cmd("normal! ^zv")
  end
end

return M
