---Floating windows: something to read, or a text to edit.

local Canvas = require("ullage.view.canvas")
local buffers = require("ullage.view.buffers")
local keys = require("ullage.keys")
local windows = require("ullage.view.windows")

local M = {}

local function centred(width, height)
  width = math.max(1, math.min(width, vim.o.columns - 4))
  height = math.max(1, math.min(height, vim.o.lines - 5))
  return {
    relative = "editor",
    width = width,
    height = height,
    row = math.floor((vim.o.lines - height) / 2) - 2,
    col = math.floor((vim.o.columns - width) / 2) - 1,
  }
end

---@return integer window
---@return fun() close
local function open(buffer, placement, title, footer)
  vim.cmd.stopinsert()
  local window = vim.api.nvim_open_win(
    buffer,
    true,
    vim.tbl_extend("force", placement, {
      style = "minimal",
      border = vim.o.winborder == "" and "rounded" or nil,
      title = (" %s "):format(title),
      footer = footer and (" %s "):format(footer),
    })
  )
  windows.show(window, buffer, { winbar = "", winfixbuf = true })
  local function close()
    if vim.api.nvim_win_is_valid(window) then
      vim.api.nvim_win_close(window, true)
    end
  end
  vim.api.nvim_create_autocmd("WinLeave", { buffer = buffer, callback = vim.schedule_wrap(close) })
  return window, close
end

---@class ullage.Float
---@field canvas ullage.Canvas
---@field close fun()
---@field update fun(lines: ullage.Line[])

---@param title string
---@param lines ullage.Line[]
---@param options { width: integer, footer?: string }
---@return ullage.Float
function M.show(title, lines, options)
  local canvas = Canvas.new({ filetype = "ullage-float" })
  local window, close = open(canvas:open(), centred(options.width + 2, 1), title, options.footer)
  keys.bind(canvas.buffer, { { "dismiss", "Close", close } })

  local function update(new)
    canvas:set(new)
    local height = vim.api.nvim_win_text_height(window, {}).all
    vim.api.nvim_win_set_config(window, centred(options.width + 2, height))
  end
  update(lines)
  return { canvas = canvas, close = close, update = update }
end

---@param title string
---@param text string
---@param on { accept: fun(text: string), keep: fun(text: string) } `keep` gets unsent edits.
---@return fun() close
function M.edit(title, text, on)
  local buffer = buffers.create({ filetype = "markdown" }, function(gone)
    on.keep(buffers.text(gone))
  end)
  buffers.set_text(buffer, text)
  local footer = keys.hint({ "send", "send" }, { "close", "back" })
  local _, close = open(buffer, centred(90, math.floor(vim.o.lines * 0.7)), title, footer)
  local function accept()
    vim.cmd.stopinsert()
    on.accept(buffers.text(buffer))
  end
  keys.bind(buffer, {
    { "send", "Send this text", accept },
    { "send_typing", "Send, from Insert mode", accept, "i" },
    { "close", "Go back, keeping the edits", close },
  })
  return close
end

return M
