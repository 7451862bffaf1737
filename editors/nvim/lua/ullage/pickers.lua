---Choices made through `vim.ui.select`, so that the user's own picker shows them.

local asks = require("ullage.asks")
local chats = require("ullage.chats")
local printable = require("ullage.view.bars").printable
local say = require("ullage.say")

local M = {}

---@generic T
---@param prompt string
---@param entries T[]
---@param describe fun(entry: T): string, string?
---@param on_choice fun(entry: T)
---@param on_cancel? fun()
local function choose(prompt, entries, describe, on_choice, on_cancel)
  local function format_item(entry)
    local label, detail = describe(entry)
    return printable(detail and ("%s  (%s)"):format(label, detail) or label)
  end
  vim.ui.select(
    entries,
    { prompt = prompt .. ":", format_item = format_item, kind = "ullage" },
    function(entry)
      if entry then
        on_choice(entry)
      elseif on_cancel then
        on_cancel()
      end
    end
  )
end

---@param server ullage.Server
---@param on_choice fun(id: string)
---@param on_cancel? fun()
function M.provider(server, on_choice, on_cancel)
  server:request("ullage/providers", {}, function(result)
    local ready, others = {}, {}
    for _, provider in ipairs(result.providers) do
      table.insert(provider.available and ready or others, provider)
    end
    choose("Provider", vim.list_extend(ready, others), function(provider)
      return provider.title, not provider.available and "not set up" or provider.note
    end, function(provider)
      if provider.available then
        return on_choice(provider.id)
      end
      say.problem(provider.problem)
      return on_cancel and on_cancel()
    end, on_cancel)
  end, on_cancel)
end

local function describe_session(session)
  if not session.sessionId then
    return session.title
  end
  local chat = chats.by_id[session.sessionId]
  local whence = session.folder or require("ullage.view.rows").relative_time(session.updated)
  local details = { session.provider, whence }
  if chat then
    table.insert(details, chat == chats.current and "current" or "open")
    details[#details + 1] = asks.of(chat.id)[1] and "waiting for you" or chat:label()
  end
  return session.title, table.concat(details, ", ")
end

---Add the open chats that the server does not list: another folder's, and those not yet begun.
local function add_open_chats(sessions)
  for id, chat in vim.spairs(chats.by_id) do
    local listed = vim.iter(sessions):any(function(session)
      return session.sessionId == id
    end)
    if not listed and (chat.thread.blocks[1] or asks.of(id)[1] or chat.composer:text() ~= "") then
      table.insert(sessions, 1, {
        sessionId = id,
        title = chat.controls.title,
        provider = chat.controls.provider,
        folder = vim.fn.fnamemodify(chat.server.folder, ":~"),
      })
    end
  end
end

---@param on_choice fun(id: string)
---@param on_cancel fun()
---@param before? string
function M.session(on_choice, on_cancel, before)
  chats.server():request("ullage/sessions", { before = before }, function(result)
    local sessions = result.sessions
    if not before then
      add_open_chats(sessions)
    end
    if not sessions[1] then
      say.info("this folder has no chats yet. Run :Ullage new")
      return on_cancel()
    end
    local oldest = sessions[#sessions].sessionId
    if result.hasOlder then
      table.insert(sessions, { title = "Older chats…" })
    end
    choose("Chat", sessions, describe_session, function(session)
      if session.sessionId then
        on_choice(session.sessionId)
      else
        M.session(on_choice, on_cancel, oldest)
      end
    end, on_cancel)
  end, on_cancel)
end

---@param chat ullage.Chat
---@param provider? string
---@param model? string
function M.switch(chat, provider, model)
  if provider then
    return chat:request("ullage/switch", { provider = provider, model = model })
  end
  M.provider(chat.server, function(chosen)
    M.switch(chat, chosen)
  end)
end

---@param chat ullage.Chat
---@param id "model"|"mode"|"effort"
---@return table? picker
function M.find(chat, id)
  return vim.iter(chat.controls.pickers):find(function(picker)
    return picker.id == id
  end)
end

---@param chat ullage.Chat
---@param id "model"|"mode"|"effort"
---@param value? string Without it, a picker opens.
function M.setting(chat, id, value)
  if value then
    return chat:request(id == "model" and "ullage/switch" or "ullage/configure", { [id] = value })
  end
  local picker = M.find(chat, id)
  if not (picker and picker.choices[1]) then
    local message =
      "%s has offered no choice of %s. An agent lists its choices once it has started."
    return say.warn(message:format(chat.controls.providerTitle, id))
  end
  choose(picker.title, picker.choices, function(choice)
    return choice.label, choice.id == picker.current and "current" or choice.description
  end, function(choice)
    M.setting(chat, id, choice.id)
  end)
end

---@param chat ullage.Chat
function M.options(chat)
  local provider = { title = "Provider", currentLabel = chat.controls.providerTitle }
  choose("Change", { provider, unpack(chat.controls.pickers) }, function(picker)
    return picker.title, picker.currentLabel
  end, function(picker)
    if picker == provider then
      M.switch(chat)
    else
      M.setting(chat, picker.id)
    end
  end)
end

---@param chat ullage.Chat
function M.skill(chat)
  chat.server:request("ullage/skills", {}, function(result)
    if not result.skills[1] then
      return say.info("no skills are saved. Put Markdown files in " .. result.folder)
    end
    choose("Skill", result.skills, function(skill)
      return skill.name
    end, function(skill)
      chat:attach({ kind = "skill", path = skill.path })
    end)
  end)
end

---@param question string
---@param action string
---@param on_yes fun()
function M.confirm(question, action, on_yes)
  choose(printable(question), { "Cancel", action }, tostring, function(choice)
    return choice == action and on_yes()
  end)
end

return M
