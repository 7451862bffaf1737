---Completion in the composer: `/` for the agent's commands, `@` for the folder's files.

local M = {}

local SHOWN = 50
local RANKED = 2000

---@type table<string, string[]>
local tracked = {}

---List the folder's files in the background, for the next `@`.
---@param folder string
function M.prepare(folder)
  if vim.fn.executable("git") == 0 then
    return
  end
  -- A repository's own configuration could name a monitor program, which this would run.
  local command = { "git", "-c", "core.fsmonitor=", "ls-files", "-zco", "--exclude-standard" }
  vim.system(command, { cwd = folder }, function(result)
    tracked[folder] = result.code == 0
        and vim.split(result.stdout, "\0", { plain = true, trimempty = true })
      or nil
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
    return { word = name:find("%s") and ('@"%s"'):format(name) or "@" .. name, abbr = name }
  end, ranked(tracked[folder] or list_directory(folder, typed), typed))
end

local function command_items(chat, typed)
  local items = {}
  for _, command in ipairs(chat.controls.commands) do
    if command.name:find(typed, 1, true) then
      local description = (command.description or ""):match("[^\n]*")
      local item = { word = "/" .. command.name, menu = vim.fn.strcharpart(description, 0, 60) }
      table.insert(items, item)
    end
  end
  return items
end

---Offer what fits the word before the cursor. Nothing is chosen until the user chooses.
---@param chat ullage.Chat
function M.offer(chat)
  if vim.fn.complete_info({ "selected" }).selected ~= -1 then
    return
  end
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local before = vim.api.nvim_get_current_line():sub(1, column)
  local command = row == 1 and before:match("^/(%S*)$")
  local file = (" " .. before):match("[%s(]@(%S*)$")
  local typed = command or file
  if typed then
    local items = command and command_items(chat, typed) or file_items(chat, typed)
    for _, item in ipairs(items) do
      item.equal = 1
    end
    vim.fn.complete(column - #typed, items)
  end
end

return M
