---The rows of the panel and the summary.

local gauges = require("ullage.view.gauges")
local highlights = require("ullage.highlights")
local line = require("ullage.view.line")

local M = {}

-- Each is one cell wide and in the common monospace fonts.
local icons = {
  ["archive"] = "▤",
  ["arrow-down"] = "↓",
  ["arrow-swap"] = "⇄",
  ["arrow-up"] = "↑",
  ["attach"] = "+",
  ["bell"] = "!",
  ["book"] = "§",
  ["circle-large-outline"] = "○",
  ["clock"] = "◷",
  ["comment-discussion"] = "»",
  ["credit-card"] = "¤",
  ["dashboard"] = "◔",
  ["database"] = "≡",
  ["file"] = "¶",
  ["fold"] = "⇊",
  ["gear"] = "☼",
  ["graph-line"] = "↗",
  ["hubot"] = "◈",
  ["info"] = "i",
  ["layers"] = "▣",
  ["lightbulb"] = "∴",
  ["lock"] = "⊘",
  ["person"] = "@",
  ["plug"] = "⊕",
  ["pulse"] = "≈",
  ["sparkle"] = "*",
  ["symbol-numeric"] = "#",
  ["terminal"] = "$",
  ["tools"] = "◆",
  ["window"] = "□",
}

local units = { { "d", 86400 }, { "h", 3600 }, { "min", 60 }, { "s", 1 } }

---@param time integer Milliseconds since the epoch.
---@return string
function M.relative_time(time)
  local seconds = os.time() - math.floor(time / 1000)
  for _, unit in ipairs(units) do
    if math.abs(seconds) >= unit[2] then
      local span = ("%d %s"):format(math.abs(seconds) / unit[2] + 0.5, unit[1])
      return seconds > 0 and span .. " ago" or "in " .. span
    end
  end
  return "just now"
end

local function note_of(row)
  local time = row.time and M.relative_time(row.time)
  return row.note and time and row.note .. " " .. time or row.note or time
end

local function exact_of(row, note)
  local share = row.percent and row.percent .. " of the window"
  local parts = vim.iter({ row.label, row.exact or row.value or false, share or false, note })
  return parts
    :filter(function(part)
      return part
    end)
    :join("\n")
end

local function width_of(text)
  return vim.fn.strdisplaywidth(text or "")
end

---@class ullage.RowStyle
---@field width integer
---@field is_open fun(row: table): boolean

---@param lines ullage.Line[]
---@param rows table[]
---@param style ullage.RowStyle
---@param indent? string
function M.add(lines, rows, style, indent)
  indent = indent or ""
  local value_width, percent_width = 0, 0
  for _, row in ipairs(rows) do
    value_width = math.max(value_width, row.fraction and width_of(row.value) or 0)
    percent_width = math.max(percent_width, row.percent and width_of(row.percent) + 1 or 0)
  end
  for _, row in ipairs(rows) do
    local parent = row.children and row.children[1]
    local open = parent and style.is_open(row)
    local alarm = row.severity ~= "normal" and highlights.severity[row.severity] or nil
    local tone = row.muted and "UllageMuted" or nil
    local accent = row.color and highlights.segment(row.color) or alarm or tone or "UllageKey"

    local value, percent = row.value or "", row.percent or ""
    value = (" "):rep(row.fraction and value_width - width_of(value) or 0) .. value
    percent = (" "):rep(percent_width - width_of(percent)) .. percent
    local bar = row.fraction and gauges.small_bar(row.fraction, 5) .. " " or ""
    local room = style.width - #indent - 4 - width_of(bar .. value .. percent)
    -- A sentence wraps. A label beside a figure gives way to it, and is whole under K.
    local label = row.value and line.shorten(row.label, math.max(room - 1, 14)) or row.label
    local first, note = #lines + 1, note_of(row)
    local beside = note and width_of(label .. note) + 4 <= room and "  " .. note or ""
    local gap = row.value and (" "):rep(math.max(1, room - width_of(label .. beside))) or ""

    lines[first] = line.new(
      indent,
      { open and "▾ " or parent and "▸ " or "  ", "UllageMuted" },
      { (icons[row.icon] or "•") .. " ", accent },
      { label, tone },
      { beside, "UllageMuted" },
      gap,
      { bar, accent },
      { value, alarm or tone },
      { percent, "UllageMuted" }
    )
    line.add_text(lines, beside == "" and note or nil, "UllageMuted", indent .. "    ")
    for index = first, #lines do
      lines[index].owner, lines[index].exact = row, exact_of(row, note)
    end
    if open then
      M.add(lines, row.children, style, indent .. "  ")
    end
  end
end

return M
