---A chat's items in a buffer. A change marks its item, and the next frame redraws only those.

local Canvas = require("ullage.view.canvas")
local items = require("ullage.view.items")
local margins = require("ullage.view.margins")
local scroll = require("ullage.view.scroll")

local FRAME_MS = 25
---What a frame cannot draw in this time is left to the next.
local BUDGET_NS = 8e6

---@class ullage.Block
---@field item table
---@field size integer Its lines in the buffer.
---@field open? boolean
---@field stale? "grown"|"changed"

---@class ullage.Thread
---@field chat ullage.Chat
---@field canvas ullage.Canvas
---@field blocks ullage.Block[]
---@field has_older boolean
---@field by_id table<string, ullage.Block>
---@field stale integer How many blocks wait to be drawn.
---@field private header_size integer
---@field private footer_size integer
---@field private due? boolean
local Thread = {}
Thread.__index = Thread

---@param chat ullage.Chat
---@return ullage.Thread
function Thread.new(chat)
  local canvas = Canvas.new({
    name = ("ullage://%d/chat"):format(chat.number),
    filetype = "ullage-chat",
    prepare = function(buffer)
      -- A wrapped line hangs under the text after one of these marks.
      vim.bo[buffer].formatlistpat = [[^\s*\(\d\+[.)]\|[-*+?•▲▾◌✓✗■]\) ]]
      require("ullage.view.chat_keys").bind_thread(chat, buffer)
    end,
  })
  return setmetatable({ chat = chat, canvas = canvas }, Thread)
end

function Thread:dispose()
  require("ullage.view.buffers").delete(self.canvas.buffer)
end

---@return integer? window One that shows the thread in this tab page.
function Thread:window()
  local window = self.canvas.buffer and vim.fn.bufwinid(self.canvas.buffer)
  return window ~= -1 and window or nil
end

function Thread:schedule()
  if not self.due then
    self.due = true
    vim.defer_fn(function()
      self.due = false
      self:keep_following(function()
        self:draw()
      end)
    end, self.stale > 100 and 1 or FRAME_MS)
  end
end

---@private
---@param block ullage.Block
---@param grown? boolean Its text is longer, and nothing else is new.
function Thread:touch(block, grown)
  self.stale = self.stale + (block.stale and 0 or 1)
  block.stale = grown and block.stale ~= "changed" and "grown" or "changed"
  self:schedule()
end

---@private
---@return ullage.Block
function Thread:adopt(item)
  local block = { item = item, size = 0 }
  self.by_id[item.id] = block
  self:touch(block)
  return block
end

---@param page table[]
---@param has_older boolean
function Thread:reset(page, has_older)
  self.blocks, self.by_id, self.has_older = {}, {}, has_older
  self.stale, self.header_size, self.footer_size = 0, 1, 0
  self.canvas:set({ { text = "" } })
  for _, item in ipairs(page) do
    self:put(item)
  end
end

---Add an item, or replace the one with its id. One on an older page comes with that page.
function Thread:put(item)
  local block, first = self.by_id[item.id], self.blocks[1]
  if block then
    block.item = item
    self:touch(block)
  elseif not (first and tonumber(item.id) < tonumber(first.item.id)) then
    table.insert(self.blocks, self:adopt(item))
  end
end

---@param id string
---@param text string
function Thread:append(id, text)
  local block = self.by_id[id]
  if block then
    block.item.text = block.item.text .. text
    self:touch(block, block.item.kind == "assistant")
  end
end

---@param block ullage.Block
---@param open boolean
function Thread:fold(block, open)
  if items.folds(block.item) and (block.open or false) ~= open then
    block.open = open
    self:touch(block)
  end
end

---Folded items are cut to the window's width.
function Thread:refit()
  for _, block in ipairs(self.blocks) do
    if items.folds(block.item) and not block.open then
      self:touch(block)
    end
  end
end

---@private
function Thread:windows()
  return self.canvas.buffer and vim.fn.win_findbuf(self.canvas.buffer) or {}
end

---Make a change, after which the windows that showed the end still do.
---@param change fun()
function Thread:keep_following(change)
  local following = vim.tbl_filter(scroll.follows, self:windows())
  change()
  vim.tbl_map(scroll.to_end, following)
end

---A growing reply is redrawn only from its last paragraph or code fence.
---@private
function Thread:draw_block(block, above, offset, width)
  local drawn = self.canvas.lines
  local row = block.stale == "grown" and block.size or 0
  while row > 0 and not drawn[offset + row].from do
    row = row - 1
  end
  local lines = row > 0 and items.reply_lines(block.item, drawn[offset + row].from)
    or items.lines(block.item, above and above.item, block.open, width)
  for _, line in ipairs(lines) do
    line.owner = block
  end
  local kept = math.max(row - 1, 0)
  self.canvas:splice(offset + kept, block.size - kept, lines)
  block.size, block.stale, self.stale = kept + #lines, nil, self.stale - 1
end

function Thread:draw()
  local canvas, started = self.canvas, vim.uv.hrtime()
  local window = self:window()
  local width = (window and vim.api.nvim_win_get_width(window) or 60) - 2

  local offset = #canvas.lines - self.footer_size
  local footer = margins.footer(self.chat, width)
  canvas:splice(offset, self.footer_size, footer)
  self.footer_size = #footer

  -- Changes are nearly always at the end, so a frame costs the same in a chat of any length.
  local index = #self.blocks
  while self.stale > 0 do
    local block, above = self.blocks[index], self.blocks[index - 1]
    offset, index = offset - block.size, index - 1
    if block.stale then
      self:draw_block(block, above, offset, width)
      if self.stale > 0 and vim.uv.hrtime() - started > BUDGET_NS then
        self:schedule()
        break
      end
    end
  end

  local header = margins.header(self.chat)
  canvas:splice(0, self.header_size, header)
  self.header_size = #header
end

function Thread:scroll_to_end()
  self:draw()
  vim.tbl_map(scroll.to_end, self:windows())
end

---@param ask ullage.Ask
---@return boolean shown Whether any of it is on screen.
function Thread:shows(ask)
  local window = self:window()
  for row = window and vim.fn.line("w0", window) or 1, window and vim.fn.line("w$", window) or 0 do
    if self.canvas.lines[row].ask == ask then
      return true
    end
  end
  return false
end

---@param block ullage.Block
---@return integer row Its first line that is not blank.
function Thread:row_of(block)
  local row = self.header_size + 1
  for _, other in ipairs(self.blocks) do
    if other == block then
      break
    end
    row = row + other.size
  end
  return self.canvas.lines[row].text == "" and math.min(row + 1, #self.canvas.lines) or row
end

---@param page table[] The items before the first.
---@param has_older boolean
function Thread:prepend(page, has_older)
  self:touch(self.blocks[1])
  local older = vim.tbl_map(function(item)
    return self:adopt(item)
  end, page)
  self.blocks, self.has_older = vim.list_extend(older, self.blocks), has_older
end

return Thread
