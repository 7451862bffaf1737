local M = {}

---A statusline asks on every redraw, and must not load the plugin by asking.
---@return ullage.Chat?
local function current_chat()
  local chats = package.loaded["ullage.chats"]
  return chats and chats.current
end

---Optional. A running server takes new `settings` at once.
---@param options? ullage.Config
function M.setup(options)
  require("ullage.config").set(options or {})
  if package.loaded["ullage.server"] then
    require("ullage.server").send_settings()
  end
end

---The current chat's meter, as the server sent it.
---@return table?
function M.meter()
  local chat = current_chat()
  return chat and chat.meter
end

---The current chat's meter and state as plain text, or "" when no chat is open.
---@param options? { escape?: boolean } Escape for a statusline that evaluates the text again.
---@return string
function M.statusline(options)
  local chat = current_chat()
  if not chat then
    return ""
  end
  local parts = { chat.meter.text, chat:label() }
  parts[#parts + 1] = require("ullage.asks").elsewhere(chat.id) and "another chat waits" or nil
  local text = table.concat(parts, " · ")
  local bars = require("ullage.view.bars")
  return options and options.escape and bars.escape(text) or bars.printable(text)
end

return M
