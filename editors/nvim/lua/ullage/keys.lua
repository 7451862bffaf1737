---Buffer-local keys, by the action names of the `keys` option.

local config = require("ullage.config")

local M = {}

---@class ullage.Binding
---@field [1] string An action's name.
---@field [2] string What it does, for the help float.
---@field [3] function
---@field [4]? string The mode, if not Normal.

---@param action string
---@return string[]
local function keys_of(action)
  local keys = config.options.keys[action]
  return type(keys) == "table" and keys or { keys or nil }
end

---@param action string
---@return string? key The one to name in a hint.
function M.of(action)
  return keys_of(action)[1]
end

---Such as "<CR> send · g? keys". Actions that have no key are left out.
---@param ... [string, string] An action's name, and a word for it.
---@return string
function M.hint(...)
  local hints = vim.iter({ ... }):map(function(hint)
    return M.of(hint[1]) and M.of(hint[1]) .. " " .. hint[2]
  end)
  return hints:join(" · ")
end

---@param bindings ullage.Binding[]
local function show_help(bindings)
  local line = require("ullage.view.line")
  local lines = {}
  for _, binding in ipairs(bindings) do
    local key = M.of(binding[1])
    if key then
      table.insert(lines, line.new({ ("%-7s"):format(key), "UllageKey" }, binding[2]))
    end
  end
  require("ullage.view.float").show("Keys", lines, { width = 48 })
end

---@param buffer integer
---@param bindings ullage.Binding[]
function M.bind(buffer, bindings)
  local function help()
    show_help(bindings)
  end
  for _, binding in ipairs({ { "help", "List these keys", help }, unpack(bindings) }) do
    for _, key in ipairs(keys_of(binding[1])) do
      local options = { buffer = buffer, desc = binding[2], nowait = true }
      vim.keymap.set(binding[4] or "n", key, binding[3], options)
    end
  end
end

return M
