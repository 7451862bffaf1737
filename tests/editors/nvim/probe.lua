---What the tests call inside Neovim.

local M = { messages = {}, events = {}, escapes = 0 }

local notify = vim.notify
function vim.notify(message, level)
  table.insert(M.messages, message)
  -- With no screen, nobody could dismiss a "Press ENTER" prompt.
  return #vim.api.nvim_list_uis() > 0 and notify(message, level)
end

vim.on_key(function(_, typed)
  M.escapes = M.escapes + (typed == "\27" and 1 or 0)
end)

vim.api.nvim_create_autocmd("User", {
  pattern = "Ullage*",
  callback = function(event)
    M.events[event.match] = M.events[event.match] or {}
    table.insert(M.events[event.match], event.data)
  end,
})

vim.api.nvim_create_autocmd("VimEnter", {
  callback = function()
    vim.fn.writefile({}, vim.v.servername .. ".ready")
  end,
})

function M.evaluate(call)
  local expression, arguments = unpack(vim.json.decode(call))
  local value = assert(loadstring("return " .. expression))(unpack(arguments))
  return vim.json.encode(value == nil and vim.NIL or value)
end

function M.window(filetype)
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    return vim.bo[vim.api.nvim_win_get_buf(window)].filetype == filetype
  end)
end

function M.lines(filetype)
  local window = M.window(filetype)
  return window and vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true) or {}
end

function M.go_to(filetype, text)
  vim.cmd.stopinsert()
  vim.api.nvim_set_current_win(M.window(filetype))
  for row, line in ipairs(M.lines(filetype)) do
    local column = line:find(text, 1, true)
    if column then
      return vim.api.nvim_win_set_cursor(0, { row, column - 1 })
    end
  end
end

---Whether the current chat's ask has been on screen for long enough to be allowed.
function M.ask_is_read()
  local ask = require("ullage.asks").of(require("ullage.chats").current.id)[1]
  return ask ~= nil and ask.seen == "read"
end

function M.layout()
  return vim.tbl_map(function(window)
    return vim.fs.basename(vim.fn.bufname(vim.fn.winbufnr(window)))
  end, vim.api.nvim_tabpage_list_wins(0))
end

function M.choose(labels)
  function vim.ui.select(entries, options, on_choice)
    local label = table.remove(labels, 1)
    vim.schedule(function()
      on_choice(vim.iter(entries):find(function(entry)
        return options.format_item(entry):find(label, 1, true)
      end))
    end)
  end
end

---What lualine would draw. It is in no registry, so its base class is stood in for.
function M.lualine()
  local base = {}
  function base:init(options)
    self.options = options
  end
  function base.extend()
    return { super = base }
  end
  package.loaded["lualine.component"] = base
  local component = require("lualine.components.ullage")
  component:init({})
  return { text = component:update_status(), color = component.options.color().fg }
end

function M.errors()
  return vim.tbl_filter(function(message)
    return message:find("stack traceback") or message:find("^E%d+:") or message:find("%.lua:%d+")
  end, vim.split(vim.fn.execute("messages"), "\n"))
end

return M
