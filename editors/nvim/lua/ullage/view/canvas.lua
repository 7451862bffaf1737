---A read-only buffer of drawn lines. Colours are laid on as lines come into view, and not stored.

require("ullage.highlights")

local namespace = vim.api.nvim_create_namespace("ullage")

---@class ullage.Canvas
---@field lines ullage.Line[]
---@field buffer? integer
---@field private kind ullage.BufferKind
local Canvas = {}
Canvas.__index = Canvas

---@type table<integer, ullage.Canvas>
local by_buffer = {}

local function paint(buffer, row, length, spans)
  for _, span in ipairs(spans) do
    if span[1] < length then
      vim.api.nvim_buf_set_extmark(buffer, namespace, row, span[1], {
        end_col = math.min(span[2], length),
        hl_group = span[3],
        conceal = span[4],
        ephemeral = true,
      })
    end
  end
end

vim.api.nvim_set_decoration_provider(namespace, {
  on_win = function(_, _, buffer)
    return by_buffer[buffer] ~= nil
  end,
  on_line = function(_, _, buffer, row)
    local line = by_buffer[buffer].lines[row + 1] or { text = "" }
    if line.on_screen then
      line.on_screen()
    end
    if line.fill then
      vim.api.nvim_buf_set_extmark(buffer, namespace, row, 0, {
        end_row = row + 1,
        hl_group = line.fill,
        hl_eol = true,
        priority = 1,
        ephemeral = true,
      })
    end
    paint(buffer, row, #line.text, line.spans or {})
    paint(buffer, row, #line.text, line.syntax and line:syntax() or {})
  end,
})

---@param kind ullage.BufferKind
---@return ullage.Canvas
function Canvas.new(kind)
  return setmetatable({ kind = kind, lines = { { text = "" } } }, Canvas)
end

---@private
function Canvas:write(first, last, lines)
  local texts = {}
  for index, line in ipairs(lines) do
    texts[index] = line.text
  end
  vim.bo[self.buffer].modifiable = true
  vim.api.nvim_buf_set_lines(self.buffer, first, last, false, texts)
  vim.bo[self.buffer].modifiable = false
end

---The buffer, made again if the user has deleted it.
---@return integer
function Canvas:open()
  if not self.buffer then
    local buffer = require("ullage.view.buffers").create(self.kind, function(gone)
      by_buffer[gone], self.buffer = nil, nil
    end)
    self.buffer, by_buffer[buffer] = buffer, self
    vim.bo[buffer].undolevels = -1
    self:write(0, -1, self.lines)
  end
  return self.buffer
end

---Put `new` in place of `count` lines after the first `offset`. Only lines whose text differs are
---written, which keeps cursors, marks and selections where they are.
---@param offset integer
---@param count integer
---@param new ullage.Line[]
function Canvas:splice(offset, count, new)
  local lines, shared = self.lines, math.min(count, #new)
  local head, tail = 0, 0
  while head < shared and lines[offset + head + 1].text == new[head + 1].text do
    head = head + 1
  end
  while head + tail < shared and lines[offset + count - tail].text == new[#new - tail].text do
    tail = tail + 1
  end

  local after = vim.list_slice(lines, offset + count + 1)
  for index = #lines, offset + 1, -1 do
    lines[index] = nil
  end
  vim.list_extend(vim.list_extend(lines, new), after)

  if self.buffer and head + tail < math.max(count, #new) then
    self:write(offset + head, offset + count - tail, vim.list_slice(new, head + 1, #new - tail))
  end
end

---Replace every line, also those that differ only in colour.
---@param lines ullage.Line[]
function Canvas:set(lines)
  self.lines = lines
  if self.buffer then
    self:write(0, -1, lines)
  end
end

---@return ullage.Line
function Canvas:at_cursor()
  return self.lines[vim.fn.line(".")]
end

return Canvas
