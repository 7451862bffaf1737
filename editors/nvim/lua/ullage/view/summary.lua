---The short summary, in a float.

local float = require("ullage.view.float")
local keys = require("ullage.keys")
local line = require("ullage.view.line")

local M = {}

local WIDTH = 56

---@type { chat: ullage.Chat, float: ullage.Float }?
local shown

---@param chat ullage.Chat
local function lines_of(chat)
  local width = math.min(WIDTH, vim.o.columns - 6)
  local lines = require("ullage.view.panel").heading(chat, width)
  if chat.panel.summary[1] then
    table.insert(lines, line.new())
  end
  require("ullage.view.rows").add(lines, chat.panel.summary, {
    width = width,
    is_open = function()
      return true
    end,
  })
  return lines
end

---@param chat ullage.Chat
function M.refresh(chat)
  if shown and shown.chat == chat and shown.float.canvas.buffer then
    shown.float.update(lines_of(chat))
  end
end

---@param chat ullage.Chat
function M.open(chat)
  local footer = keys.hint({ "select", "token log" }, { "dismiss", "close" })
  local opened = float.show("Context", lines_of(chat), { footer = footer, width = WIDTH })
  shown = { chat = chat, float = opened }
  local panel = require("ullage.view.panel")
  keys.bind(opened.canvas.buffer, {
    {
      "select",
      "Open the context panel",
      function()
        opened.close()
        panel.open(chat)
      end,
    },
    panel.exact_binding(opened.canvas),
  })
end

return M
