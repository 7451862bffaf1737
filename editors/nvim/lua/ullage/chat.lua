---One open chat: what the server last said of it, and the requests that concern it.

---@class ullage.Chat
---@field id string
---@field number integer Tells this chat's buffers from another's.
---@field server ullage.Server
---@field connected boolean False from the server's exit until the chat is opened again.
---@field meter table
---@field panel table
---@field status table
---@field controls table
---@field attachments table[] What the next prompt will carry.
---@field thread ullage.Thread
---@field composer ullage.Composer
local Chat = {}
Chat.__index = Chat

local opened = 0

---@param server ullage.Server
---@param id string
---@return ullage.Chat
function Chat.new(server, id)
  opened = opened + 1
  local self = setmetatable({ id = id, number = opened, server = server, attachments = {} }, Chat)
  self.thread = require("ullage.view.thread").new(self)
  self.composer = require("ullage.view.composer").new(self)
  return self
end

---@param snapshot table
function Chat:load(snapshot)
  self.connected = true
  self.meter, self.panel = snapshot.meter, snapshot.panel
  self.status, self.controls = snapshot.status, snapshot.controls
  self.thread:reset(snapshot.items, snapshot.hasOlder)
  self:redraw()
  self:announce("UllageUsage", { meter = self.meter })
end

---Redraw everything but the thread's items.
function Chat:redraw()
  self.thread:schedule()
  self.composer:show_hint()
  require("ullage.view.sidebar").refresh(self)
  require("ullage.view.panel").refresh(self)
  require("ullage.view.summary").refresh(self)
  vim.cmd.redrawstatus({ bang = true })
end

---@param event string
---@param data table
function Chat:announce(event, data)
  data = vim.tbl_extend("force", data, { sessionId = self.id })
  vim.api.nvim_exec_autocmds("User", { pattern = event, data = data, modeline = false })
end

---A word or two on what the chat is doing.
---@return string?
function Chat:label()
  return not self.connected and "server stopped" or self.status.label
end

---@param on_open? fun()
---@param on_failure? fun()
function Chat:reconnect(on_open, on_failure)
  self.server:request("ullage/open", { sessionId = self.id }, function(snapshot)
    self:load(snapshot)
    return on_open and on_open()
  end, on_failure)
end

---@param method string
---@param params? table
---@param on_result? fun(result: table)
---@param on_failure? fun()
function Chat:request(method, params, on_result, on_failure)
  local function send()
    params = vim.tbl_extend("force", params or {}, { sessionId = self.id })
    self.server:request(method, params, on_result, on_failure)
  end
  if self.connected then
    send()
  else
    self:reconnect(send, on_failure)
  end
end

---A prompt is being written, so a stored chat's agent can resume meanwhile.
function Chat:warm()
  if self.connected then
    self.server.client:notify("ullage/warm", { sessionId = self.id })
  end
end

---@param attachment table
function Chat:attach(attachment)
  table.insert(self.attachments, attachment)
  self.thread:schedule()
end

---@param attachment table
function Chat:detach(attachment)
  self.attachments = vim.tbl_filter(function(other)
    return other ~= attachment
  end, self.attachments)
  self.thread:schedule()
end

---Send a prompt with the attachments, which come back if it fails.
---@param typed string
---@param on_stored? fun()
---@param on_failure? fun()
function Chat:prompt(typed, on_stored, on_failure)
  -- A command such as /compact would swallow them.
  local is_command = vim.iter(self.controls.commands):any(function(command)
    return command.name == typed:match("^/(%S+)")
  end)
  local taken = {}
  if not is_command then
    taken, self.attachments = self.attachments, {}
  end
  local text, attachments = require("ullage.attachments").resolve(typed, taken, self.server.folder)
  local params = { text = text, attachments = attachments[1] and attachments, queue = true }
  require("ullage.files").report_unsaved()
  self.thread:scroll_to_end()
  self:request("ullage/prompt", params, on_stored, function()
    self.attachments = vim.list_extend(taken, self.attachments)
    self.thread:schedule()
    return on_failure and on_failure()
  end)
end

return Chat
