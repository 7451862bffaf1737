---A chat's oldest pending ask: its lines at the end of the thread, and the keys that answer it.

local asks = require("ullage.asks")
local keys = require("ullage.keys")
local line = require("ullage.view.line")
local markup = require("ullage.view.markup")
local say = require("ullage.say")

local M = {}

local actions = { allowOnce = "allow", allowAlways = "allow_always", deny = "deny" }

local function choice(key, label, description, select)
  local drawn = line.new(
    { ("  %-3s "):format(key or ""), "UllageKey" },
    label,
    description and { "  " .. description, "UllageMuted" }
  )
  drawn.select = select
  return drawn
end

local function add_detail(lines, ask)
  if ask.detailFormat == "diff" then
    return markup.add_diff(lines, ask.detail, "  ")
  end
  for index, part in ipairs(line.split(ask.detail or "")) do
    local command = ask.detailFormat == "command"
    local drawn = line.new("  ", command and { index == 1 and "$ " or "  ", "UllageMuted" }, part)
    drawn.fill = command and "UllageCode" or nil
    table.insert(lines, drawn)
  end
end

---@param lines ullage.Line[]
---@param chat ullage.Chat
function M.add(lines, chat)
  local pending = asks.of(chat.id)
  local ask = pending[1]
  if not ask then
    return
  end
  local more = pending[2] and { ("  1 of %d"):format(#pending), "UllageMuted" }
  table.insert(lines, line.new())
  table.insert(lines, line.new({ "? " .. ask.title, "UllageWarning" }, more))
  add_detail(lines, ask)
  -- Beside the options, where a long diff cannot push it out of view.
  line.add_text(lines, ask.warning and "▲ " .. ask.warning, "UllageCritical", "  ")
  for index, option in ipairs(ask.options) do
    local action = asks.option(ask, option.kind) == option and actions[option.kind]
    local key = action and keys.of(action) or index <= 9 and "g" .. index or nil
    table.insert(
      lines,
      choice(key, option.label, option.description, function()
        asks.answer(ask, option)
      end)
    )
  end
  if ask.input then
    local label = ask.kind == "permission" and "Deny with a reason"
      or ask.input.value and "Edit it first"
      or ask.input.label
    table.insert(
      lines,
      choice(keys.of("reply"), label .. "…", nil, function()
        asks.type_reply(ask)
      end)
    )
  end
  if not asks.option(ask, "deny") then
    table.insert(
      lines,
      choice(keys.of("deny"), "Dismiss", nil, function()
        asks.answer(ask)
      end)
    )
  end
  lines[#lines].ask = ask
end

---Nothing is answered unseen: when the options are off screen, the first press only shows them.
---@param chat ullage.Chat
---@param act fun(ask: ullage.Ask)
local function when_seen(chat, act)
  local ask = asks.of(chat.id)[1]
  if not ask then
    return say.info("nothing is waiting for an answer.")
  end
  if chat.thread:shows(ask) then
    act(ask)
  else
    require("ullage.view.panel").uncover_thread()
    require("ullage.view.sidebar").open(chat)
  end
  chat.thread:scroll_to_end()
end

---@param chat ullage.Chat
---@param kind "allowOnce"|"allowAlways"|"deny"
---@param reason? string
function M.decide(chat, kind, reason)
  when_seen(chat, function(ask)
    local option = asks.option(ask, kind)
    if option or kind == "deny" then
      asks.answer(ask, option, ask.kind == "permission" and reason or nil)
    else
      say.warn("this question has no such answer.")
    end
  end)
end

---@param chat ullage.Chat
function M.type_reply(chat)
  when_seen(chat, asks.type_reply)
end

---Bare digits would answer whoever types a count, as in `10j`.
---@param chat ullage.Chat
---@param buffer integer
function M.bind_numbers(chat, buffer)
  for index = 1, 9 do
    vim.keymap.set("n", "g" .. index, function()
      when_seen(chat, function(ask)
        return ask.options[index] and asks.answer(ask, ask.options[index])
      end)
    end, { buffer = buffer, desc = "Choose answer " .. index })
  end
end

return M
