---How each kind of chat item is drawn.

local keys = require("ullage.keys")
local line = require("ullage.view.line")
local markup = require("ullage.view.markup")

local M = {}

local marks = {
  running = { "◌ ", "UllageBusy" },
  completed = { "✓ ", "UllageSuccess" },
  failed = { "✗ ", "UllageCritical" },
  interrupted = { "■ ", "UllageWarning" },
}

local remedies = {
  handoff = { label = "Hand off to another provider", command = "switch" },
  compact = { label = "Compact the chat", command = "compact" },
}

local function note(item)
  return item.note and { "  " .. item.note, "UllageMuted" }
end

local function arrow(open)
  return { open and "▾ " or "▸ ", "UllageMuted" }
end

local function first_line(text)
  return text:match("[^\r\n]+") or ""
end

---@param item table
---@param from? integer The byte of its text to start at.
---@return ullage.Line[]
function M.reply_lines(item, from)
  local lines = {}
  markup.add_markdown(lines, item.text, from)
  line.add_text(lines, item.note, "UllageMuted")
  return lines
end

---@type table<string, fun(lines: ullage.Line[], item: table, open: boolean, width: integer)>
local draw = {}

function draw.user(lines, item)
  local first = #lines + 1
  table.insert(lines, line.new({ item.title or "You", "UllageUser" }))
  line.add_text(lines, item.text)
  for _, label in ipairs(item.attachments or {}) do
    table.insert(lines, line.new({ "+ " .. label, "UllageMuted" }))
  end
  line.add_text(lines, item.note and "↳ " .. item.note, "UllageMuted")
  for index = first, #lines do
    lines[index].fill = "UllagePrompt"
  end
end

function draw.assistant(lines, item)
  vim.list_extend(lines, M.reply_lines(item))
end

function draw.thought(lines, item, open, width)
  local gist = not open and ": " .. first_line(item.text):gsub("%*%*", "") or ""
  local heading = line.shorten("Thinking" .. gist, width - 2)
  table.insert(lines, line.new(arrow(open), { heading, "UllageMuted" }))
  if open then
    line.add_text(lines, item.text, "UllageMuted", "  ")
  end
end

function draw.tool(lines, item, open, width)
  local parts = line.split(item.text)
  local name = (item.tool == "shell" and "$ " or "") .. (parts[1] or "")
  if not open then
    local room = width - 4 - (item.note and vim.fn.strdisplaywidth(item.note) + 2 or 0)
    name = line.shorten(parts[2] and name .. " …" or name, math.max(room, 20))
  end
  table.insert(lines, line.new(arrow(open), marks[item.state], name, note(item)))
  if open then
    line.add_text(lines, table.concat(parts, "\n", 2), nil, "      ")
    markup.add_diff(lines, item.diff or "", "  ")
    line.add_text(lines, item.output, "UllageMuted", "  ")
  end
end

function draw.summary(lines, item, open)
  local title = { item.title or "Summary", "UllageHeading" }
  table.insert(lines, line.new(arrow(open), marks[item.state], title, note(item)))
  if open then
    markup.add_markdown(lines, item.text)
  end
end

local function add_message(lines, item, mark, group)
  local parts = line.split(item.title and item.title .. "\n" .. item.text or item.text)
  for index, part in ipairs(parts) do
    table.insert(lines, line.new(index == 1 and mark or "  ", { part, group }))
  end
  line.add_text(lines, item.note, "UllageMuted", "  ")
end

function draw.notice(lines, item)
  add_message(lines, item, marks[item.state] or { "• ", "UllageMuted" }, "UllageMuted")
end

function draw.sentinel(lines, item)
  local group = item.state == "dropped" and "UllageMuted" or "UllageWarning"
  add_message(lines, item, { "▲ ", group }, group)
end

function draw.error(lines, item)
  add_message(lines, item, marks.failed, "UllageCritical")
end

local folding = { thought = true, tool = true, summary = true }
local compact = { thought = true, tool = true }

---@param item table
---@return boolean
function M.folds(item)
  return folding[item.kind] or false
end

---@param label string
---@param select fun()
---@return ullage.Line
function M.button(label, select)
  local hint = keys.of("select")
  local button =
    line.new({ "→ " .. label, "UllageKey" }, hint and { "  " .. hint, "UllageMuted" })
  button.select = select
  return button
end

---@param item table
---@param previous? table The item above.
---@param open boolean
---@param width integer
---@return ullage.Line[]
function M.lines(item, previous, open, width)
  local above = previous and previous.kind
  local lines = { not (compact[item.kind] and compact[above]) and line.new() or nil }
  local add = draw[item.kind] or draw.notice
  add(lines, item, open, width)
  local remedy = remedies[item.action]
  if remedy then
    table.insert(
      lines,
      M.button(remedy.label, function()
        vim.cmd.Ullage(remedy.command)
      end)
    )
  end
  return lines
end

return M
