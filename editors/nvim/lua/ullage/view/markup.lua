---Markdown and unified diffs as lines. The text is kept as written, so that yanking it works.

local line = require("ullage.view.line")
local syntax = require("ullage.view.syntax")

local M = {}

---Code is parsed in slices of this many lines, so that a long listing costs no more to stream.
local SLICE = 60

---@param self ullage.Line
local function prose_syntax(self)
  local text = self.text
  if text:find("^#+ ") then
    return { { 0, #text, "UllageHeading" } }
  end
  local spans = {}
  local bullet = text:match("^%s*[-*+] ()") or text:match("^%s*%d+[.)] ()")
  if bullet then
    spans[1] = { 0, bullet - 1, "UllageKey" }
  elseif text:find("^>") or text:find("^[-|: ]+$") then
    spans[1] = { 0, #text, "UllageMuted" }
  end
  if text:find("[*_`~[<]") then
    -- Hiding marks in a table would push its columns out of line.
    local in_table = text:find("^%s*|")
    for _, span in ipairs(syntax.spans(text, "markdown_inline", 1)) do
      table.insert(spans, in_table and { span[1], span[2], span[3] } or span)
    end
  end
  return spans
end

local function code_syntax(self)
  local slice = self.slice
  slice.text = slice.text or table.concat(slice, "\n")
  slice.language = slice.language or syntax.language(slice.name)
  return syntax.spans(slice.text, slice.language, self.row)
end

---A line that owes nothing to those above it gets `from`, the byte at which it starts. When the
---text grows, drawing can resume there.
---@param lines ullage.Line[]
---@param text string
---@param from? integer
function M.add_markdown(lines, text, from)
  local fence, slice
  from = from or text:find("[^\r\n]") or 1
  for _, part in ipairs(line.split(text:sub(from))) do
    local resumable = not fence and part ~= ""
    local marks, info = part:match("^%s*([`~][`~][`~]+)([^`]*)$")
    local closes = fence and marks and vim.startswith(marks, fence) and not info:find("%S")
    local drawn
    if closes or (marks and not fence) then
      fence = not closes and marks or nil
      slice = { name = info:match("[%w_+#-]+") }
      drawn = { text = part, spans = { { 0, #part, "UllageMuted" } }, fill = "UllageCode" }
    elseif fence then
      slice = #slice < SLICE and slice or { name = slice.name }
      table.insert(slice, part)
      drawn = { text = part, fill = "UllageCode", slice = slice, row = #slice }
      drawn.syntax = slice.name and code_syntax
    else
      drawn = { text = part, syntax = prose_syntax }
    end
    drawn.from = resumable and from or nil
    from = (text:find("\n", from, true) or #text) + 1
    table.insert(lines, drawn)
  end
end

local changes = { ["+"] = "UllageAdded", ["-"] = "UllageRemoved" }

---Add a diff. Each line of a hunk gets the `location` that it has in the new file.
---@param lines ullage.Line[]
---@param diff string
---@param indent string
function M.add_diff(lines, diff, indent)
  local parts, name, number = line.split(diff), nil, nil
  for index, part in ipairs(parts) do
    local group = changes[part:sub(1, 1)]
    local location = name and { name = name, line = number }
    if part:find("^%-%-%- ") and (parts[index + 1] or ""):find("^%+%+%+ ") then
      group, number = "UllageMuted", nil
    elseif not number and part:find("^%+%+%+ ") then
      group, name = "UllageMuted", part:match("^%+%+%+ ([^\t]*)"):gsub("^b/", "")
      location = { name = name }
    elseif part:find("^@@") then
      group, number = "UllageMuted", tonumber(part:match("%+(%d+)")) or 1
    elseif number and not part:find("^[-\\]") then
      number = number + 1
    end
    local drawn = line.new(indent, { part, group })
    drawn.fill, drawn.location = "UllageCode", location
    table.insert(lines, drawn)
  end
end

return M
