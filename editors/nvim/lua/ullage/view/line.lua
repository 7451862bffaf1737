---A line of a drawn buffer: its text, its colours, and what keys do on it.

---@alias ullage.Span [integer, integer, string?, string?] From, to, group, conceal.
---@alias ullage.Chunk string|[string, string?]|false

---@class ullage.Line
---@field text string
---@field spans? ullage.Span[]
---@field fill? string A group for the whole width of the window.
---@field syntax? fun(): ullage.Span[] More spans, worked out only if the line is seen.
---@field select? fun()
---@field remove? fun()
---@field from? integer Where in its Markdown the line starts, if drawing can resume there.
---@field location? { name: string, line?: integer } The place that a line of a diff stands for.
---@field exact? string|fun(): string What `K` shows.
---@field ask? ullage.Ask Set on each line of an ask.
---@field on_screen? fun() Called whenever the line is painted.
---@field owner? table The item or the row that the line belongs to.

local M = {}

---@param ... ullage.Chunk Text, or text with a highlight group. False and nil are skipped.
---@return ullage.Line
function M.new(...)
  local text, spans = "", {}
  for index = 1, select("#", ...) do
    local chunk = select(index, ...)
    if type(chunk) == "table" then
      table.insert(spans, { #text, #text + #chunk[1], chunk[2] })
      text = text .. chunk[1]
    elseif chunk then
      text = text .. chunk
    end
  end
  return { text = (text:gsub("\n", " ")), spans = spans }
end

---@param text string
---@return string[] lines Without the blank ones at either end.
function M.split(text)
  return vim.split(text:gsub("\r\n", "\n"), "\n", { plain = true, trimempty = true })
end

---Add plain text, a line for each of its lines.
---@param lines ullage.Line[]
---@param text? string
---@param group? string
---@param indent? string
function M.add_text(lines, text, group, indent)
  for _, part in ipairs(M.split(text or "")) do
    table.insert(lines, M.new(indent, { part, group }))
  end
end

---@param text string
---@param width integer
---@return string
function M.shorten(text, width)
  local kept = vim.fn.strcharpart(text, 0, width + 1)
  if #kept == #text and vim.fn.strdisplaywidth(text) <= width then
    return text
  end
  while kept ~= "" and vim.fn.strdisplaywidth(kept) >= width do
    kept = vim.fn.strcharpart(kept, 0, vim.fn.strchars(kept) - 1)
  end
  return kept .. "…"
end

return M
