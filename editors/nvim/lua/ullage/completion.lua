---Completion in the composer: `/` for the agent's commands, `@` for the folder's files.

local M = {}

local SHOWN = 50
local RANKED = 2000

---@type table<string, string[]>
local tracked = {}

---The text before the cursor when the menu was last offered.
local offered

local function list_repository(folder, on_listed)
  if vim.fn.executable("git") == 0 then
    return
  end
  -- A repository's own configuration could name a monitor program, which this would run.
  local command = { "git", "-c", "core.fsmonitor=", "ls-files", "-zco", "--exclude-standard" }
  vim.system(command, { cwd = folder }, function(result)
    if result.code == 0 then
      tracked[folder] = vim.split(result.stdout, "\0", { plain = true, trimempty = true })
      vim.schedule(on_listed)
    end
  end)
end

---Outside a repository, the entries of the directory that has been typed so far.
local function list_directory(folder, typed)
  local directory, names = typed:match("^.*/") or "", {}
  for name, kind in vim.fs.dir(vim.fs.joinpath(folder, directory)) do
    table.insert(names, directory .. name .. (kind == "directory" and "/" or ""))
  end
  return names
end

local function ranked(names, typed)
  names = typed == "" and names or vim.fn.matchfuzzy(names, typed, { limit = RANKED })
  return vim.list_slice(names, 1, SHOWN)
end

local function file_items(chat, typed)
  local folder = chat.server.folder
  return vim.tbl_map(function(name)
    local word = name:find("%s") and ('@"%s"'):format(name) or "@" .. name
    return { word = word, abbr = name, equal = 1 }
  end, ranked(tracked[folder] or list_directory(folder, typed), typed))
end

local function command_items(chat, typed)
  local names, descriptions = {}, {}
  for index, command in ipairs(chat.controls.commands) do
    names[index], descriptions[command.name] = command.name, command.description
  end
  return vim.tbl_map(function(name)
    local menu = require("ullage.view.line").shorten(descriptions[name] or "", 60)
    return { word = "/" .. name, menu = menu, equal = 1 }
  end, ranked(names, typed))
end

local function before_cursor()
  return vim.api.nvim_get_current_line():sub(1, vim.fn.col(".") - 1)
end

local function file_typed()
  return (" " .. before_cursor()):match("[%s(]@(%S*)$")
end

local function show(chat)
  local choosing = vim.fn.complete_info({ "selected" }).selected ~= -1
  local command = vim.fn.line(".") == 1 and before_cursor():match("^/(%S*)$")
  local typed = command or file_typed()
  if typed and not choosing then
    local items = command and command_items(chat, typed) or file_items(chat, typed)
    vim.fn.complete(vim.fn.col(".") - #typed - 1, items)
  end
end

---Offer what fits the word before the cursor. Nothing is chosen until the user chooses.
---@param chat ullage.Chat
function M.offer(chat)
  -- Choosing from the menu or closing it must not bring it back.
  local before, buffer = before_cursor(), vim.api.nvim_get_current_buf()
  if before == offered then
    return
  end
  local same_mention = offered and offered:match("^(.*)@%S*$") == before:match("^(.*)@%S*$")
  offered = before
  show(chat)
  if file_typed() and not same_mention then
    list_repository(chat.server.folder, function()
      return vim.api.nvim_get_current_buf() == buffer and vim.fn.mode() == "i" and show(chat)
    end)
  end
end

return M
