---The keys of the thread and the composer.

local ask = require("ullage.view.ask")
local files = require("ullage.files")
local items = require("ullage.view.items")
local keys = require("ullage.keys")
local sidebar = require("ullage.view.sidebar")

local M = {}

local function call(action, ...)
  local arguments = { ... }
  return function()
    action(unpack(arguments))
  end
end

---@param chat ullage.Chat
---@param buffer integer
---@param own ullage.Binding[]
local function bind(chat, buffer, own)
  ask.bind_numbers(chat, buffer)
  keys.bind(
    buffer,
    vim.list_extend(own, {
      { "allow", "Allow once", call(ask.allow, chat, "allowOnce") },
      { "allow_always", "Allow for this chat", call(ask.allow, chat, "allowAlways") },
      { "deny", "Deny, or dismiss a question", call(ask.deny, chat) },
      { "reply", "Answer in words", call(ask.type_reply, chat) },
      { "stop", "Stop the agent", call(chat.request, chat, "ullage/stop") },
      { "context", "Open the context panel", call(require("ullage.view.panel").open, chat) },
      {
        "options",
        "Change provider, model or mode",
        call(require("ullage.pickers").options, chat),
      },
      { "sessions", "Go to another chat", call(vim.cmd.Ullage, "sessions") },
      { "close", "Close the chat's windows", sidebar.close },
    })
  )
end

---@param thread ullage.Thread
---@param open? boolean Without it, toggle.
local function fold(thread, open)
  local block = thread.canvas:at_cursor().owner
  if block and items.folds(block.item) then
    open = open == nil and not block.open or open or false
    if not open then
      vim.api.nvim_win_set_cursor(0, { thread:row_of(block), 0 })
    end
    thread:fold(block, open)
    thread:draw()
  end
end

local function fold_all(thread, open)
  for _, block in ipairs(thread.blocks) do
    thread:fold(block, open)
  end
end

local function activate(thread)
  local line = thread.canvas:at_cursor()
  if not line.select then
    return fold(thread)
  end
  local in_header = vim.fn.line(".") == 1
  line.select()
  if not (in_header or line.ask) then
    thread:scroll_to_end()
  end
end

local function remove(thread)
  local line = thread.canvas:at_cursor()
  return line.remove and line.remove()
end

local function open_file(chat)
  local line, folder = chat.thread.canvas:at_cursor(), chat.server.folder
  local path, row = files.location_at(line.text, vim.fn.col("."), folder)
  if line.location then
    path, row = files.find(line.location.name, folder), line.location.line
  end
  local touched = vim.tbl_get(line, "owner", "item", "paths", 1)
  files.open(path or touched and files.find(touched, folder), row)
end

local function jump_to_prompt(thread, step)
  local lines, remaining = thread.canvas.lines, vim.v.count1
  local row = vim.fn.line(".")
  while remaining > 0 and lines[row + step] do
    row = row + step
    if lines[row].fill == "UllagePrompt" and lines[row - 1].fill ~= "UllagePrompt" then
      remaining = remaining - 1
    end
  end
  vim.cmd(("normal! %dG0"):format(row))
end

---@param chat ullage.Chat
---@param buffer integer
function M.bind_thread(chat, buffer)
  local thread = chat.thread
  bind(chat, buffer, {
    { "compose", "Write a prompt", call(sidebar.compose, chat) },
    { "select", "Choose this line, or fold it", call(activate, thread) },
    { "fold", "Fold or unfold", call(fold, thread) },
    { "unfold", "Unfold", call(fold, thread, true) },
    { "refold", "Fold", call(fold, thread, false) },
    { "unfold_all", "Unfold everything", call(fold_all, thread, true) },
    { "refold_all", "Fold everything", call(fold_all, thread, false) },
    { "previous_prompt", "Go to the previous prompt", call(jump_to_prompt, thread, -1) },
    { "next_prompt", "Go to the next prompt", call(jump_to_prompt, thread, 1) },
    { "open_file", "Open the file, at its line", call(open_file, chat) },
    { "remove", "Remove a queued prompt or an attachment", call(remove, thread) },
  })
end

---@param chat ullage.Chat
---@param buffer integer
function M.bind_composer(chat, buffer)
  local composer = chat.composer
  bind(chat, buffer, {
    { "send", "Send", call(composer.send, composer) },
    { "send_typing", "Send, from Insert mode", call(composer.send, composer), "i" },
    { "earlier", "Recall an earlier prompt", call(composer.recall, composer, 1) },
    { "later", "Recall a later prompt", call(composer.recall, composer, -1) },
  })
end

return M
