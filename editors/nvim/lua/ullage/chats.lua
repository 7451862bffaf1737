---The open chats, which of them is current, and where the server's messages go.

local Chat = require("ullage.chat")
local asks = require("ullage.asks")
local files = require("ullage.files")
local say = require("ullage.say")
local servers = require("ullage.server")
local sidebar = require("ullage.view.sidebar")

local M = {}

---@type table<string, ullage.Chat>
M.by_id = {}
---@type ullage.Chat?
M.current = nil

---Actions that wait for the chat which is being created or opened.
---@type fun(chat: ullage.Chat)[]?
local waiting

---@param chat ullage.Chat?
local function make_current(chat)
  if chat ~= M.current then
    M.current = chat
    require("ullage.view.panel").close()
    sidebar.replace(chat)
    vim.cmd.redrawstatus({ bang = true })
  end
end

---Redraw the current chat shortly. It shows its own asks, and that another chat has one.
M.redraw = vim.schedule_wrap(function()
  return M.current and M.current:redraw()
end)

---@param chat ullage.Chat
function M.forget(chat)
  if M.by_id[chat.id] == chat then
    M.by_id[chat.id] = nil
    if chat == M.current then
      make_current(nil)
    end
    chat.thread:dispose()
    chat.composer:dispose()
  end
end

---News comes unasked, so it must fit on one line: a longer one would stop for Enter.
---@param chat ullage.Chat
---@param news string
local function headline(chat, news)
  local shorten, room = require("ullage.view.line").shorten, vim.v.echospace - #"ullage: "
  local title = shorten(chat.controls.title, math.max(room - #news - 3, 8))
  return shorten(("“%s” %s"):format(title, news), room)
end

---@type table<string, fun(chat: ullage.Chat, params: table)>
local notifications = {
  ["ullage/usage"] = function(chat, params)
    chat.meter, chat.panel = params.meter, params.panel
    chat:redraw()
    chat:announce("UllageUsage", { meter = params.meter })
  end,
  ["ullage/status"] = function(chat, params)
    chat.status = params
    chat:redraw()
  end,
  ["ullage/controls"] = function(chat, params)
    chat.controls = params
    chat:redraw()
  end,
  ["ullage/chat"] = function(chat, params)
    if params.append then
      chat.thread:append(params.append.id, params.append.text)
    elseif params.item then
      chat.thread:put(params.item)
      if params.item.kind == "tool" and params.item.state ~= "running" then
        files.reload_soon()
      end
    end
  end,
  ["ullage/compaction"] = function(chat, params)
    chat:announce("UllageCompaction", params)
  end,
  ["ullage/turnEnded"] = function(chat, params)
    files.reload_soon()
    if params.outcome ~= "cancelled" and not chat.thread:window() then
      say.info(headline(chat, params.outcome == "failed" and "has failed." or "has finished."))
    end
    chat:announce("UllageTurnEnded", params)
  end,
  ["ullage/deleted"] = M.forget,
}

---@param ask ullage.Ask
local function present(ask)
  local chat = M.by_id[ask.sessionId]
  if not chat or ask.presented then
    return
  end
  ask.presented = true
  M.redraw()
  if chat == M.current and vim.fn.getcmdwintype() == "" then
    sidebar.open(chat)
  else
    say.warn(headline(chat, "is waiting for you: :Ullage sessions"))
  end
  chat:announce("UllageAsk", { kind = ask.kind, title = ask.title })
end

---@type ullage.Listener
local listener = {
  handlers = {
    ["ullage/ask"] = function(ask, server)
      local answer = asks.await(ask, server, present)
      M.redraw()
      return answer
    end,
    ["$/cancelRequest"] = function(params, server)
      asks.withdraw(server, params.id)
    end,
    ["window/showMessage"] = function(params)
      (({ say.problem, say.warn })[params.type] or say.info)(params.message)
    end,
  },
  on_ready = function()
    files.watch_unsaved()
  end,
  on_exit = function(server)
    asks.withdraw(server)
    for _, chat in pairs(M.by_id) do
      if chat.server == server then
        chat.connected = false
        chat:redraw()
      end
    end
  end,
}

for method, handle in pairs(notifications) do
  listener.handlers[method] = function(params)
    -- What comes before a chat's snapshot is in the snapshot.
    local chat = M.by_id[params.sessionId]
    if chat then
      handle(chat, params)
    end
  end
end

---The server of the working directory. A window's own `:lcd` does not count.
---@return ullage.Server
function M.server()
  return servers.get(vim.fn.getcwd(-1, 0), listener)
end

---@alias ullage.Finder fun(load: fun(method: string, params: table), give_up: fun())

---Make the chat that `find` comes up with current, then run `action` on it.
---@param find ullage.Finder
---@param action fun(chat: ullage.Chat)
function M.change(find, action)
  local server, actions = M.server(), { action }
  waiting = actions

  local function settle()
    waiting = waiting ~= actions and waiting or nil
  end
  local function arrive(chat)
    settle()
    make_current(chat)
    for _, run in ipairs(actions) do
      run(chat)
    end
  end

  find(function(method, params)
    local known = M.by_id[params.sessionId]
    if known and known.connected then
      return arrive(known)
    end
    server = known and known.server or server
    server:request(method, params, function(snapshot)
      local id = snapshot.sessionId
      M.by_id[id] = M.by_id[id] or Chat.new(server, id)
      M.by_id[id]:load(snapshot)
      require("ullage.drafts").restore(M.by_id[id])
      arrive(M.by_id[id])
      vim.tbl_map(present, asks.of(id))
    end, settle)
  end, settle)
end

---Run `action` on the chat that is on its way, else the current one, else what `find` finds.
---@param action fun(chat: ullage.Chat)
---@param find? ullage.Finder
function M.with_current(action, find)
  if waiting then
    table.insert(waiting, action)
  elseif M.current then
    action(M.current)
  elseif find then
    M.change(find, action)
  else
    say.warn("no chat is open. Run :Ullage new")
  end
end

vim.api.nvim_create_autocmd("VimLeavePre", {
  group = vim.api.nvim_create_augroup("ullage.chats", {}),
  callback = function()
    for _, chat in pairs(M.by_id) do
      require("ullage.drafts").keep(chat)
    end
  end,
})

function M.restart()
  local server = M.current and M.current.server or M.server()
  server:stop()
  if M.current then
    M.current:reconnect()
  else
    server:request("ullage/providers", {}, function()
      say.info("the server is running.")
    end)
  end
end

return M
