---The bar and the history chart, in block characters.

local highlights = require("ullage.highlights")
local line = require("ullage.view.line")

local M = {}

local CHART_ROWS = 5
local eighths = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }
local strokes = { "_", "┄", "¯" }
local mark_signs = { budget = "│", trigger = "▲", tier = "╵" }
local event_signs = { compaction = "↓", handoff = "⇄" }

local function round(number)
  return math.floor(number + 0.5)
end

local function blank(width, cell)
  local cells = {}
  for index = 1, width do
    cells[index] = cell
  end
  return cells
end

---The cells that a share fills. Anything above nothing shows.
local function cells_for(fraction, width)
  return fraction > 0 and math.max(1, math.min(width, round(fraction * width))) or 0
end

---@param lines ullage.Line[]
---@param bar table
---@param severity string
---@param width integer
function M.add_bar(lines, bar, severity, width)
  local cells = blank(width, { "░", "UllageEmpty" })
  local filled = cells_for(bar.fraction, width)
  for index = 1, filled do
    cells[index] = { "█", highlights.severity[severity] }
  end
  local start, exact = 0, {}
  for _, segment in ipairs(bar.segments) do
    for index = round(start * width) + 1, cells_for(start + segment.fraction, width) do
      -- A bar with nothing to tell apart keeps the meter's colour.
      cells[index] = bar.segments[2] and { "█", highlights.segment(segment.color) }
        or cells[index]
    end
    start = start + segment.fraction
    table.insert(exact, segment.label)
  end
  local signs, legend = blank(width, " "), {}
  for _, mark in ipairs(bar.marks) do
    local sign = mark_signs[mark.kind]
    signs[math.max(1, cells_for(mark.fraction, width))] = { sign, "UllageMuted" }
    table.insert(exact, sign .. " " .. mark.label)
    if vim.startswith(legend[#legend] or "", sign) then
      legend[#legend] = legend[#legend] .. ", " .. mark.label
    else
      table.insert(legend, sign .. " " .. mark.label)
    end
  end
  for _, row in ipairs({ cells, bar.marks[1] and signs }) do
    local drawn = line.new(unpack(row))
    drawn.exact = exact[1] and table.concat(exact, "\n")
    table.insert(lines, drawn)
  end
  line.add_text(lines, table.concat(legend, "\n"), "UllageMuted")
end

---@param fraction number
---@param width integer
---@return string
function M.small_bar(fraction, width)
  local filled = cells_for(fraction, width)
  return ("━"):rep(filled) .. (" "):rep(width - filled)
end

---One column for each point, or for each run of points when they outnumber the columns. A run
---shows its peak, and keeps its event.
local function columns_of(points, width)
  local columns, repeats = {}, math.max(1, math.min(6, math.floor(width / #points)))
  for index, point in ipairs(points) do
    local first = #points > width and math.ceil(index * width / #points) or #columns + 1
    for at = first, first + (point.fraction and repeats or 1) - 1 do
      local column = columns[at] or { labels = {} }
      if point.fraction and point.fraction >= (column.fraction or 0) then
        column.fraction, column.estimated = point.fraction, point.estimated
      end
      column.event = column.event or at == first and point.event or nil
      table.insert(column.labels, point.label)
      columns[at] = column
    end
  end
  return columns
end

---The marks that fall in each row, under a stroke at about the height of the lowest.
local function levels_of(marks)
  local levels = {}
  for _, mark in ipairs(marks) do
    local height = mark.fraction * CHART_ROWS
    local row = math.max(1, math.ceil(height - 1e-9))
    local level = levels[row] or { height = height, labels = {} }
    level.height = math.min(level.height, height)
    level.stroke = strokes[round((level.height - row + 1) * 2) + 1]
    table.insert(level.labels, mark.label)
    levels[row] = level
  end
  return levels
end

---@param lines ullage.Line[]
---@param chart table
---@param width integer
function M.add_chart(lines, chart, width)
  if not chart.points[1] then
    return
  end
  local columns, levels = columns_of(chart.points, width - 2), levels_of(chart.marks)
  local function add(cells)
    local drawn = line.new("  ", unpack(cells))
    drawn.exact = function()
      local column = columns[vim.fn.charcol(".") - 2]
      return column and table.concat(column.labels, "\n") or chart.description
    end
    table.insert(lines, drawn)
  end

  local legend = {}
  for row = CHART_ROWS, 1, -1 do
    local level = levels[row]
    local cells = blank(width - 2, level and { level.stroke, "UllageWarning" } or " ")
    for index, column in ipairs(columns) do
      local height = cells_for(column.fraction or 0, CHART_ROWS * 8) - (row - 1) * 8
      local color = column.estimated and "UllageMuted" or highlights.segment(0)
      cells[index] = height > 0 and { eighths[math.min(height, 8)], color } or cells[index]
    end
    add(cells)
    legend[#legend + 1] = level and level.stroke .. " " .. table.concat(level.labels, ", ")
  end

  local axis, events = blank(width - 2, { "─", "UllageEmpty" }), {}
  for index, column in ipairs(columns) do
    if column.event then
      axis[index] = { event_signs[column.event], "UllageKey" }
      local entry = event_signs[column.event] .. " " .. column.event
      events[#events + 1] = not vim.list_contains(events, entry) and entry or nil
    end
  end
  add(axis)
  table.insert(legend, table.concat(events, "  "))
  line.add_text(lines, table.concat(legend, "\n"), "UllageMuted", "  ")
end

return M
