---The context panel: a side window with the bar and the token log.

local Canvas = require("ullage.view.canvas")
local gauges = require("ullage.view.gauges")
local highlights = require("ullage.highlights")
local keys = require("ullage.keys")
local line = require("ullage.view.line")
local rows = require("ullage.view.rows")
local windows = require("ullage.view.windows")

local M = {}

local WIDTH = 50
---With less than this left for code, the panel covers the thread instead.
local NARROWEST_CODE = 30

---@type ullage.Chat?
local chat
---@type ullage.Canvas
local canvas
---@type table<string, boolean> What the user has folded or unfolded, by section or row id.
local opened = {}
local covers_thread = false
local clock = assert(vim.uv.new_timer())

local function is_open(node)
  if opened[node.id] == nil then
    return node.rows ~= nil and not node.collapsed
  end
  return opened[node.id]
end

---@param of ullage.Chat
---@param width integer
---@return ullage.Line[]
function M.heading(of, width)
  local panel, meter = of.panel, of.meter
  local color = meter.severity ~= "normal" and highlights.severity[meter.severity]
  local lines = { line.new({ panel.headline, color or "UllageHeading" }) }
  line.add_text(lines, panel.caption, "UllageMuted")
  for _, drawn in ipairs(lines) do
    drawn.exact = meter.tooltip
  end
  if panel.bar then
    gauges.add_bar(lines, panel.bar, meter.severity, width)
  end
  return lines
end

local function lines_of(width)
  local lines = M.heading(chat, width)
  for _, section in ipairs(chat.panel.sections) do
    local open = is_open(section)
    local title = line.new(
      { open and "▾ " or "▸ ", "UllageMuted" },
      { section.title, "UllageHeading" }
    )
    title.owner = section
    vim.list_extend(lines, { line.new(), title })
    if open then
      line.add_text(lines, section.note, "UllageMuted", "  ")
      if section.chart then
        gauges.add_chart(lines, section.chart, width)
      end
      rows.add(lines, section.rows, { width = width, is_open = is_open })
    end
  end
  return lines
end

---@return integer? row The first line of that section or row.
local function row_of(id)
  return (
    vim.iter(ipairs(canvas.lines)):find(function(_, drawn)
      return drawn.owner and drawn.owner.id == id
    end)
  )
end

local function draw()
  local window = windows.all("panel")[1]
  if not (window and canvas.buffer) then
    return clock:stop()
  end
  local lines = lines_of(math.max(vim.api.nvim_win_get_width(window) - 2, 20))
  vim.api.nvim_win_call(window, function()
    -- The cursor stays with its row, wherever that moves.
    local view, owner = vim.fn.winsaveview(), canvas:at_cursor().owner
    local before = owner and row_of(owner.id)
    canvas:set(lines)
    local after = owner and row_of(owner.id)
    view.lnum = view.lnum + (after and after - before or 0)
    vim.fn.winrestview(view)
  end)
end

---@param open? boolean Without it, toggle.
local function fold(open)
  local node = canvas:at_cursor().owner
  if node and (node.rows or node.children) then
    opened[node.id] = open == nil and not is_open(node) or open or false
    draw()
  end
end

local function fold_all(open, nodes)
  for _, node in ipairs(nodes) do
    opened[node.id] = open
    fold_all(open, node.rows or node.children or {})
  end
end

local function activate()
  local node = canvas:at_cursor().owner
  if node and node.itemId then
    M.uncover_thread()
    require("ullage.view.history").reveal(chat, node.itemId)
  else
    fold()
  end
end

---@param of ullage.Canvas
---@return ullage.Binding
function M.exact_binding(of)
  local function show()
    local exact = of:at_cursor().exact
    if exact then
      local text = type(exact) == "function" and exact() or exact
      local border = vim.o.winborder == "" and "rounded" or nil
      local options = { border = border, focusable = false, max_width = 70 }
      vim.lsp.util.open_floating_preview(line.split(text), "", options)
    end
  end
  return { "exact", "Show exact counts", show }
end

function M.close()
  vim.tbl_map(windows.close, windows.all("panel"))
end

function M.uncover_thread()
  if covers_thread then
    M.close()
  end
end

local function dismiss()
  local previous = vim.fn.win_getid(vim.fn.winnr("#"))
  M.close()
  vim.fn.win_gotoid(previous)
end

local function bind(buffer)
  local function folding(open)
    return function()
      fold(open)
    end
  end
  local function folding_all(open)
    return function()
      fold_all(open, chat.panel.sections)
      draw()
    end
  end
  keys.bind(buffer, {
    { "select", "Go to this place in the chat, or fold", activate },
    M.exact_binding(canvas),
    { "fold", "Fold or unfold", folding() },
    { "unfold", "Unfold", folding(true) },
    { "refold", "Fold", folding(false) },
    { "unfold_all", "Unfold everything", folding_all(true) },
    { "refold_all", "Fold everything", folding_all(false) },
    { "dismiss", "Close the panel", dismiss },
  })
end

canvas = Canvas.new({ name = "ullage://context", filetype = "ullage-context", prepare = bind })

local group = vim.api.nvim_create_augroup("ullage.panel", {})

-- The panel took its columns from the code, but Neovim would give them to the chat beside it.
vim.api.nvim_create_autocmd("WinClosed", {
  group = group,
  callback = function(event)
    local thread = windows.find("thread")
    if thread and tonumber(event.match) == windows.find("panel") then
      local width = vim.api.nvim_win_get_width(thread)
      vim.schedule(function()
        return vim.api.nvim_win_is_valid(thread) and vim.api.nvim_win_set_width(thread, width)
      end)
    end
  end,
})

vim.api.nvim_create_autocmd("WinResized", {
  group = group,
  callback = function()
    draw()
  end,
})

local function placement()
  local thread = windows.find("thread")
  local height = thread and vim.api.nvim_win_get_height(thread) - 3 or 0
  if height > 3 and vim.o.columns - vim.api.nvim_win_get_width(thread) - WIDTH < NARROWEST_CODE then
    return { split = "above", win = thread, height = height }
  end
  return { split = require("ullage.config").options.side, win = -1, width = WIDTH }
end

---@param changed ullage.Chat
function M.refresh(changed)
  if changed == chat then
    draw()
  end
end

---@param shown ullage.Chat
function M.open(shown)
  chat = shown
  local window = windows.find("panel")
  if not window then
    M.close()
    chat.thread:keep_following(function()
      local place = placement()
      covers_thread = place.split == "above"
      window = windows.open("panel", canvas:open(), place)
    end)
    local hint = keys.hint({ "exact", "exact" }, { "help", "keys" }, { "dismiss", "close" })
    local winbar = " Context  %=%<"
      .. require("ullage.view.bars").colored(hint .. " ", "UllageMuted")
    windows.set(window, { cursorline = true, winbar = winbar })
  end
  draw()
  vim.cmd.stopinsert()
  vim.api.nvim_set_current_win(window)
  -- Ages and reset times move on between pushes.
  clock:start(5000, 5000, vim.schedule_wrap(draw))
end

return M
