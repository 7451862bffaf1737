---Tree-sitter colours for a fragment of text.
---
---The thread is not parsed as one document: that would slow as the chat grew, and an unclosed
---code fence in one message would restyle every later one.

local M = {}

local LONGEST = 8000
local REMEMBERED = 400

local cache, cached = {}, 0

---@return ullage.Span[][] spans By row, counted from 1.
local function parse(text, language)
  local rows = {}
  local query = vim.treesitter.language.add(language)
    and vim.treesitter.query.get(language, "highlights")
  if not query then
    return rows
  end
  local parser =
    vim.treesitter.get_string_parser(text, language, { injections = { [language] = "" } })
  for id, node, metadata in query:iter_captures(parser:parse()[1]:root(), text) do
    local name = query.captures[id]
    local conceal = metadata.conceal or vim.tbl_get(metadata, id, "conceal")
    if not (name:find("^_") or name:find("spell$")) then
      local group = ("@%s.%s"):format(name, language)
      local first, from, last, to = node:range()
      -- Only emphasis marks and backticks are hidden. A link shows where it leads.
      local hidden = language == "markdown_inline" and name == "conceal" and conceal == ""
      for row = first, last do
        rows[row + 1] = rows[row + 1] or {}
        local span = { row == first and from or 0, row == last and to or #text, group }
        span[4] = hidden and "" or nil
        table.insert(rows[row + 1], span)
      end
    end
  end
  return rows
end

---@param text string
---@param language string
---@param row integer
---@return ullage.Span[]
function M.spans(text, language, row)
  if #text > LONGEST then
    return {}
  end
  local key = language .. "\n" .. text
  if not cache[key] then
    if cached >= REMEMBERED then
      cache, cached = {}, 0
    end
    -- A parser and its queries come from the user's plugins, and may not match each other.
    local parsed, rows = pcall(parse, text, language)
    cache[key], cached = parsed and rows or {}, cached + 1
  end
  return cache[key][row] or {}
end

---@param name string What follows a code fence: a language, a file type or an extension.
---@return string
function M.language(name)
  local filetype = vim.filetype.match({ filename = "code." .. name }) or name
  return vim.treesitter.language.get_lang(filetype == "sh" and "bash" or filetype) or filetype
end

return M
