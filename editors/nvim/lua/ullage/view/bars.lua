---Text for a statusline or a winbar.

local M = {}

---@param text string
---@return string
function M.printable(text)
  return (text:gsub("%c", " "):gsub("\194[\128-\159]", " "))
end

---@param text string
---@return string
function M.escape(text)
  return (M.printable(text):gsub("%%", "%%%%"))
end

---@param text string
---@param group string
---@return string
function M.colored(text, group)
  return ("%%#%s#%s%%*"):format(group, M.escape(text))
end

return M
