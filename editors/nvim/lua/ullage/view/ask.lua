---A chat's oldest pending ask: its lines at the end of the thread, and the keys that answer it.

local asks = require("ullage.asks")
local keys = require("ullage.keys")
local line = require("ullage.view.line")
local markup = require("ullage.view.markup")
local say = require("ullage.say")

local M = {}

local actions = { allowOnce = "allow", allowAlways = "allow_always", deny = "deny" }

---A key that comes sooner than this after an ask appears was meant for something else.
local GLIMPSE_MS = 400

---@param ask ullage.Ask
local function notice(ask)
  if not ask.seen then
    ask.seen = "glimpsed"
    vim.defer_fn(function()
      ask.seen = ask.seen and "read"
    end, GLIMPSE_MS)
  end
end

---Scroll to the ask's end, with its warning. From there, go to a start that is above the window.
---@param chat ullage.Chat
---@param ask ullage.Ask
local function reveal(chat, ask)
  local partly_shown = chat.thread:shows(ask)
  require("ullage.view.panel").uncover_thread()
  local window = require("ullage.view.sidebar").open(chat)
  chat.thread:scroll_to_end()
  local lines = chat.thread.canvas.lines
  local first = #lines - 1
  while lines[first - 1].ask do
    first = first - 1
  end
  if partly_shown and vim.fn.line("w0", window) >= first then
    vim.api.nvim_win_call(window, function()
      vim.fn.winrestview({ lnum = first, topline = first, skipcol = 0 })
    end)
  end
  ask.seen = nil
  vim.cmd.redraw({ bang = true })
end

---Nothing is answered unseen: a press shows an ask that is off screen, and the next answers it.
---@param chat ullage.Chat
---@param act fun(ask: ullage.Ask)
---@param harmless? boolean It agrees to nothing, so any part of the ask is enough to have seen.
local function when_seen(chat, act, harmless)
  local ask = asks.of(chat.id)[1]
  if not ask then
    say.info("nothing is waiting for an answer.")
  elseif chat.thread:shows(ask) and (harmless or ask.seen == "read") then
    act(ask)
    chat.thread:scroll_to_end()
  else
    reveal(chat, ask)
    say.info("read it, then answer again.")
  end
end

---@param chat ullage.Chat
---@param pick fun(ask: ullage.Ask): table? The option, if the ask has it.
local function choose(chat, pick)
  when_seen(chat, function(ask)
    local option = pick(ask)
    if option then
      asks.answer(ask, option)
    else
      say.warn("this question has no such answer.")
    end
  end)
end

---@param chat ullage.Chat
---@param kind "allowOnce"|"allowAlways"
function M.allow(chat, kind)
  choose(chat, function(ask)
    return asks.option(ask, kind)
  end)
end

---@param chat ullage.Chat
---@param reason? string
function M.deny(chat, reason)
  when_seen(chat, function(ask)
    asks.answer(ask, asks.option(ask, "deny"), ask.kind == "permission" and reason or nil)
  end, true)
end

---@param chat ullage.Chat
function M.type_reply(chat)
  when_seen(chat, asks.type_reply, true)
end

---@param chat ullage.Chat
---@param index integer
local function by_number(chat, index)
  return function()
    choose(chat, function(ask)
      return ask.options[index]
    end)
  end
end

---Bare digits would answer whoever types a count, as in `10j`.
---@param chat ullage.Chat
---@param buffer integer
function M.bind_numbers(chat, buffer)
  for index = 1, 9 do
    local options = { buffer = buffer, desc = "Choose answer " .. index }
    vim.keymap.set("n", "g" .. index, by_number(chat, index), options)
  end
end

local function add_choice(lines, key, label, description, select)
  local drawn = line.new(
    { ("  %-3s "):format(key or ""), "UllageKey" },
    label,
    description and { "  " .. description, "UllageMuted" }
  )
  drawn.select = select
  table.insert(lines, drawn)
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
  local first = #lines + 1
  lines[first] = line.new({ "? " .. ask.title, "UllageWarning" }, more)
  lines[first].on_screen = function()
    notice(ask)
  end
  add_detail(lines, ask)
  -- Beside the options, where a long diff cannot push it out of view.
  line.add_text(lines, ask.warning and "▲ " .. ask.warning, "UllageCritical", "  ")
  for index, option in ipairs(ask.options) do
    local action = asks.option(ask, option.kind) == option and actions[option.kind]
    local key = action and keys.of(action) or index <= 9 and "g" .. index or nil
    add_choice(lines, key, option.label, option.description, by_number(chat, index))
  end
  if ask.input then
    local label = ask.kind == "permission" and "Deny with a reason"
      or ask.input.value and "Edit it first"
      or ask.input.label
    add_choice(lines, keys.of("reply"), label .. "…", nil, function()
      M.type_reply(chat)
    end)
  end
  if not asks.option(ask, "deny") then
    add_choice(lines, keys.of("deny"), "Dismiss", nil, function()
      M.deny(chat)
    end)
  end
  for index = first, #lines do
    lines[index].ask = ask
  end
end

return M
