---What the server has asked the user, until it is answered or withdrawn.

local say = require("ullage.say")

---@class ullage.Ask
---@field id string The request's own id, which Neovim does not show to a handler.
---@field sessionId string
---@field kind string
---@field title string
---@field detail? string
---@field detailFormat? "text"|"command"|"diff"
---@field warning? string
---@field options { id: string, label: string, kind: string, description?: string }[]
---@field input? { label: string, value?: string, multiline?: boolean }
---@field server ullage.Server
---@field handler thread
---@field presented? boolean
---@field seen? "glimpsed"|"read" Whether its start has been on screen, and for long enough.
---@field close_editor? fun()

local M = {}

---@type ullage.Ask[]
local pending = {}

---Suspend the request's handler until there is an answer.
---@async
---@param ask ullage.Ask
---@param server ullage.Server
---@param present fun(ask: ullage.Ask)
---@return table
function M.await(ask, server, present)
  ask.server, ask.handler = server, coroutine.running()
  table.insert(pending, ask)
  vim.schedule(function()
    return vim.list_contains(pending, ask) and present(ask)
  end)
  return coroutine.yield()
end

---@param session_id string
---@return ullage.Ask[] asks Oldest first.
function M.of(session_id)
  return vim.tbl_filter(function(ask)
    return ask.sessionId == session_id
  end, pending)
end

---@param session_id string
---@return boolean waiting Whether another chat has an ask.
function M.elsewhere(session_id)
  return #pending > #M.of(session_id)
end

---@param ask ullage.Ask
---@param option? { id: string } With neither an option nor text, the ask is dismissed.
---@param text? string
function M.answer(ask, option, text)
  local index = vim.iter(ipairs(pending)):find(function(_, other)
    return other == ask
  end)
  if not index then
    return say.warn("that question was withdrawn.")
  end
  table.remove(pending, index)
  if ask.close_editor then
    ask.close_editor()
  end
  local result = vim.empty_dict()
  local accepts_review = ask.kind == "review" and option == ask.options[1]
  result.optionId = option and option.id
  result.text = text or accepts_review and ask.input.value or nil
  assert(coroutine.resume(ask.handler, result))
end

---@param server ullage.Server
---@param id? string Without it, all of that server's asks.
function M.withdraw(server, id)
  for _, ask in ipairs(vim.list_slice(pending)) do
    if ask.server == server and (id == nil or ask.id == id) then
      M.answer(ask)
    end
  end
end

---@param ask ullage.Ask
---@param kind string
---@return table? option
function M.option(ask, kind)
  return vim.iter(ask.options):find(function(option)
    return option.kind == kind
  end)
end

---Answer in words: a denial's reason, an edited summary, or a free answer.
---@param ask ullage.Ask
---@param text string
function M.reply(ask, text)
  if ask.kind == "permission" then
    M.answer(ask, M.option(ask, "deny"), text ~= "" and text or nil)
  elseif ask.kind == "review" then
    M.answer(ask, ask.options[1], text)
  elseif text ~= "" then
    M.answer(ask, nil, text)
  end
end

---@param ask ullage.Ask
function M.type_reply(ask)
  local input = ask.input
  if not input then
    return say.warn("this question takes no text.")
  end
  if input.multiline then
    ask.close_editor = require("ullage.view.float").edit(input.label, input.value or "", {
      accept = function(text)
        M.reply(ask, text)
      end,
      keep = function(text)
        input.value, ask.detail = text, text
        require("ullage.chats").redraw()
      end,
    })
    return
  end
  vim.ui.input({ prompt = input.label .. ": ", default = input.value }, function(text)
    return text and M.reply(ask, text)
  end)
end

return M
