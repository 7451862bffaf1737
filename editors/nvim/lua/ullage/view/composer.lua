---The buffer in which a chat's next prompt is written.

local buffers = require("ullage.view.buffers")
local completion = require("ullage.completion")
local keys = require("ullage.keys")

local namespace = vim.api.nvim_create_namespace("ullage.composer")

local SHORTEST, TALLEST = 3, 12

---@class ullage.Composer
---@field chat ullage.Chat
---@field private buffer? integer
---@field private draft string The text, for when there is no buffer to hold it.
---@field private sending? boolean
---@field private warmed? boolean The server knows that this prompt is being written.
---@field private recalled? { depth: integer, draft: string }
local Composer = {}
Composer.__index = Composer

---@param chat ullage.Chat
---@return ullage.Composer
function Composer.new(chat)
  return setmetatable({ chat = chat, draft = "" }, Composer)
end

function Composer:dispose()
  local text = self:text()
  if text:find("%S") then
    vim.fn.setreg('"', text)
    require("ullage.say").info("the chat was deleted. Its draft is in the unnamed register.")
  end
  buffers.delete(self.buffer)
end

---@return string
function Composer:text()
  -- When its terminal closes, Neovim drops the text without unloading the buffer first.
  local loaded = self.buffer and vim.api.nvim_buf_is_loaded(self.buffer)
  return loaded and buffers.text(self.buffer) or self.draft
end

---@private
function Composer:set(text)
  self.draft, self.warmed = text, false
  if self.buffer then
    buffers.set_text(self.buffer, text)
    self:fit()
  end
end

---Add text below the draft.
---@param text string
function Composer:add(text)
  local draft = self:text()
  self:set(draft == "" and text or draft .. "\n" .. text)
end

---Name the keys while there is no text.
function Composer:show_hint()
  local buffer = self.buffer
  if not buffer then
    return
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  if vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer)) > 1 then
    return
  end
  local hint = keys.hint({ "send", "sends" }, { "context", "context" }, { "help", "keys" })
  if vim.api.nvim_get_current_buf() == buffer and vim.fn.mode() == "i" then
    hint = require("ullage.asks").of(self.chat.id)[1] and "Press <Esc>, then a key from above"
      or keys.hint({ "send_typing", self.chat.status.busy and "queues" or "sends" })
  end
  vim.api.nvim_buf_set_extmark(buffer, namespace, 0, 0, {
    virt_text = { { hint, "UllageMuted" } },
    virt_text_pos = "overlay",
  })
end

---Grow with the text.
function Composer:fit()
  local buffer = self.buffer
  self:show_hint()
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    local last = math.min(TALLEST, vim.api.nvim_buf_line_count(buffer)) - 1
    local rows = vim.api.nvim_win_text_height(window, { end_row = last }).all
    local height = math.max(SHORTEST, math.min(rows, TALLEST)) + 1
    -- A height that the user has set stands until the text needs another.
    if vim.w[window].ullage == "composer" and vim.w[window].ullage_height ~= height then
      vim.w[window].ullage_height = height
      self.chat.thread:keep_following(function()
        vim.api.nvim_win_set_height(window, height)
      end)
      if rows <= TALLEST then
        vim.api.nvim_win_call(window, function()
          vim.fn.winrestview({ topline = 1, skipcol = 0 })
        end)
      end
    end
  end
end

---@private
function Composer:on_edit()
  local text = self:text()
  if text ~= self.draft then
    if text ~= "" and not self.warmed then
      self.chat:warm()
    end
    self.draft, self.warmed = text, text ~= ""
  end
end

---@private
function Composer:prepare(buffer)
  local function on(events, callback)
    vim.api.nvim_create_autocmd(events, { buffer = buffer, callback = callback })
  end
  buffers.set_text(buffer, self.draft)
  vim.bo[buffer].completeopt = "menuone,noselect"
  vim.bo[buffer].textwidth = 0
  on({ "TextChanged", "TextChangedI", "TextChangedP", "ModeChanged" }, function()
    self:fit()
  end)
  on({ "TextChanged", "TextChangedI", "TextChangedP" }, function()
    self:on_edit()
  end)
  on({ "TextChangedI", "TextChangedP" }, function()
    completion.offer(self.chat)
  end)
  require("ullage.view.chat_keys").bind_composer(self.chat, buffer)
end

---The buffer, made again with its draft if the user has deleted it.
---@return integer
function Composer:open()
  self.buffer = self.buffer
    or buffers.create({
      name = ("ullage://%d/prompt"):format(self.chat.number),
      filetype = "ullage-prompt",
      prepare = function(buffer)
        self:prepare(buffer)
      end,
    }, function()
      self.draft, self.buffer = self:text(), nil
    end)
  return self.buffer
end

---The draft stays until the server has stored it, and so does whatever was typed meanwhile.
function Composer:send()
  local sent = self:text()
  if self.sending or not sent:find("%S") then
    return
  end
  local set_aside = self.recalled and self.recalled.depth > 0 and self.recalled.draft or ""
  self.sending = true
  self.chat:prompt(vim.trim(sent), function()
    self.sending, self.recalled = false, nil
    local text = self:text()
    if vim.startswith(text, sent) then
      self:set(set_aside .. text:sub(#sent + 1))
    end
  end, function()
    self.sending = false
  end)
end

---Step back through this chat's prompts, or forward again to the draft.
---@param step 1|-1
function Composer:recall(step)
  local recalled = self.recalled or { depth = 0 }
  local texts = { [0] = recalled.depth == 0 and self:text() or recalled.draft }
  for block in vim.iter(self.chat.thread.blocks):rev() do
    if block.item.kind == "user" then
      table.insert(texts, block.item.text)
    end
  end
  local depth = recalled.depth + step
  if texts[depth] then
    self.recalled = { depth = depth, draft = texts[0] }
    self:set(texts[depth])
  end
end

return Composer
