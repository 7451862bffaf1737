---The `:Ullage` command.

local attachments = require("ullage.attachments")
local chats = require("ullage.chats")
local config = require("ullage.config")
local pickers = require("ullage.pickers")
local say = require("ullage.say")
local sidebar = require("ullage.view.sidebar")

local M = {}

---@param provider? string
---@param model? string
---@return ullage.Finder
local function new_chat(provider, model)
  provider = provider or config.options.provider
  return function(load, give_up)
    local function create(chosen)
      load("ullage/create", { provider = chosen, model = model })
    end
    if provider then
      create(provider)
    else
      pickers.provider(chats.server(), create, give_up)
    end
  end
end

---@type ullage.Finder
local function newest_chat(load, give_up)
  chats.server():request("ullage/sessions", {}, function(result)
    if result.sessions[1] then
      load("ullage/open", { sessionId = result.sessions[1].sessionId })
    else
      new_chat()(load, give_up)
    end
  end, give_up)
end

---@alias ullage.Run fun(text: string, invocation: table)

---@param action fun(chat: ullage.Chat, text: string, invocation: table)
---@param find? ullage.Finder
---@return ullage.Run
local function on_chat(action, find)
  return function(text, invocation)
    chats.with_current(function(chat)
      action(chat, text, invocation)
    end, find)
  end
end

local function nonempty(text)
  return text ~= "" and text or nil
end

---@type table<string, ullage.Run>
local run = {}

run.chat = on_chat(sidebar.focus, newest_chat)

function run.toggle(text, invocation)
  return sidebar.close() or run.chat(text, invocation)
end

function run.new(_, invocation)
  chats.change(new_chat(invocation.fargs[2], invocation.fargs[3]), sidebar.compose)
end

function run.sessions()
  chats.change(function(load, give_up)
    pickers.session(function(id)
      load("ullage/open", { sessionId = id })
    end, give_up)
  end, sidebar.focus)
end

function run.send(text, invocation)
  if text == "" then
    return say.problem("nothing to send. Usage: :Ullage send {text}")
  end
  local selection = invocation.range > 0
    and attachments.selection(0, invocation.line1, invocation.line2)
  chats.with_current(function(chat)
    sidebar.open(chat)
    if selection then
      chat:attach(selection)
    end
    chat:prompt(text, nil, function()
      chat.composer:add(text)
    end)
  end, new_chat())
end

function run.attach(what, invocation)
  local ranged = invocation.range > 0
  local buffer = ranged and 0 or require("ullage.view.windows").code_buffer()
  local first, last = ranged and invocation.line1 or nil, invocation.line2
  local attachment
  if what == "" then
    attachment = ranged and attachments.selection(buffer, first, last)
      or buffer and attachments.buffer(buffer)
    if not attachment then
      return say.warn("there is nothing to attach here.")
    end
  elseif what == "diagnostics" then
    attachment = buffer and attachments.diagnostics(buffer, first, last)
    if not attachment then
      return say.warn("there are no diagnostics here.")
    end
  elseif what ~= "skill" then
    attachment = { kind = "file", path = require("ullage.files").find(what, vim.fn.getcwd()) }
    if not attachment.path then
      return say.problem(("cannot read %s."):format(what))
    end
  end
  chats.with_current(function(chat)
    sidebar.focus(chat)
    if attachment then
      chat:attach(attachment)
    else
      pickers.skill(chat)
    end
  end, new_chat())
end

run.context = on_chat(require("ullage.view.panel").open, newest_chat)
run.summary = on_chat(require("ullage.view.summary").open, newest_chat)

run.switch = on_chat(function(chat, _, invocation)
  pickers.switch(chat, invocation.fargs[2], invocation.fargs[3])
end)

run.compact = on_chat(function(chat, focus)
  chat:request("ullage/compact", { focus = nonempty(focus), queue = true })
end)

run.stop = on_chat(function(chat)
  chat:request("ullage/stop")
end)

run.resume = on_chat(function(chat)
  chat:request("ullage/resumeQueue")
end)

run.allow = on_chat(function(chat, _, invocation)
  require("ullage.view.ask").allow(chat, invocation.bang and "allowAlways" or "allowOnce")
end)

run.deny = on_chat(function(chat, reason)
  require("ullage.view.ask").deny(chat, nonempty(reason))
end)

run.rename = on_chat(function(chat, text)
  local function rename(title)
    return nonempty(title) and chat:request("ullage/rename", { title = title })
  end
  if text ~= "" then
    return rename(text)
  end
  vim.ui.input({ prompt = "Title: ", default = chat.controls.title }, rename)
end)

run.delete = on_chat(function(chat, _, invocation)
  local function delete()
    chat:request("ullage/delete", {}, function()
      chats.forget(chat)
    end)
  end
  if invocation.bang then
    return delete()
  end
  pickers.confirm(("Delete “%s”"):format(chat.controls.title), "Delete", delete)
end)

run.export = on_chat(function(chat, target, invocation)
  require("ullage.export").run(chat, target, invocation.bang)
end)

run.restart = chats.restart

local function ids(entries)
  return vim.tbl_map(function(entry)
    return entry.id
  end, entries)
end

---Completion cannot be handed over later, so this one request is waited for.
local function provider_ids()
  local found
  chats.server():request("ullage/providers", {}, function(result)
    found = ids(result.providers)
  end, function()
    found = {}
  end)
  vim.wait(3000, function()
    return found ~= nil
  end, 10)
  return found or {}
end

---@type table<string, fun(lead: string): string[]>
local arguments = {
  new = provider_ids,
  switch = provider_ids,
  attach = function(lead)
    return vim.list_extend({ "diagnostics", "skill" }, vim.fn.getcompletion(lead, "file"))
  end,
  export = function(lead)
    return vim.list_extend({ "markdown", "json" }, vim.fn.getcompletion(lead, "file"))
  end,
}

for _, id in ipairs({ "model", "mode", "effort" }) do
  run[id] = on_chat(function(chat, value)
    pickers.setting(chat, id, nonempty(value))
  end)
  arguments[id] = function()
    local picker = chats.current and pickers.find(chats.current, id)
    return picker and ids(picker.choices) or {}
  end
end

local names = vim.tbl_keys(run)
table.sort(names)

---@param invocation table What a user command's callback gets.
function M.run(invocation)
  local name, text = invocation.args:match("^(%S*)%s*(.*)$")
  name = nonempty(name) or invocation.range > 0 and "attach" or "chat"
  if not run[name] then
    return say.problem(("there is no command `%s`. See :help :Ullage"):format(name))
  end
  run[name](vim.trim(text), invocation)
end

---@param lead string
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local before = vim.trim(line:sub(1, #line - #lead):match("U%a*!?%s(.*)$") or "")
  local candidates = before == "" and names or arguments[before] and arguments[before](lead) or {}
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead)
  end, candidates)
end

return M
