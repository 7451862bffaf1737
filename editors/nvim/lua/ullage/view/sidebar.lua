---The chat's two windows: the thread, and the composer under it. A tab page has at most one pair.

local bars = require("ullage.view.bars")
local config = require("ullage.config")
local severity = require("ullage.highlights").severity
local windows = require("ullage.view.windows")

local M = {}

---A share of a small screen is raised to this many columns.
local NARROWEST = 48

local group = vim.api.nvim_create_augroup("ullage.sidebar", {})

local options = {
  thread = {
    conceallevel = 2,
    concealcursor = "",
    breakindentopt = "list:-1",
  },
  composer = { winfixheight = true },
}

---@param chat ullage.Chat
local function title_bar(chat, columns)
  local controls = chat.controls
  local settings = { controls.providerTitle }
  for _, picker in ipairs(controls.pickers) do
    table.insert(settings, picker.currentLabel)
  end
  -- The mode says what runs unasked, so the title gives way first.
  local described = table.concat(settings, " · ")
  local room = math.max(columns - vim.fn.strdisplaywidth(described) - 4, 8)
  local title = bars.escape(require("ullage.view.line").shorten(controls.title, room))
  return (" %s  %%=%%<%s "):format(title, bars.colored(described, "UllageMuted"))
end

---@param chat ullage.Chat
local function meter_bar(chat)
  local meter, label = chat.meter, chat:label()
  local color = meter.state == "known" and severity[meter.severity] or "UllageMuted"
  -- A long diff scrolls its own title out of the thread.
  local ask = require("ullage.asks").of(chat.id)[1]
  label = ask and "? " .. ask.title or label
  local urgent = ask or not chat.connected
  local state = label and bars.colored(label, urgent and "UllageWarning" or "UllageBusy")
    or bars.colored(chat.status.text, "UllageMuted")
  return (" %s  %s%%<"):format(bars.colored(meter.text, color), state)
end

---@param chat ullage.Chat
function M.refresh(chat)
  for role, bar in pairs({ thread = title_bar, composer = meter_bar }) do
    for _, window in ipairs(windows.all(role)) do
      if vim.w[window].ullage_chat == chat.id then
        windows.set(window, { winbar = bar(chat, vim.api.nvim_win_get_width(window)) })
      end
    end
  end
end

local function width()
  local wanted = config.options.width
  local readable = math.min(NARROWEST, vim.o.columns * 0.6)
  return math.floor(wanted < 1 and math.max(vim.o.columns * wanted, readable) or wanted)
end

local function fill(chat, thread, composer)
  windows.show(thread, chat.thread.canvas:open(), options.thread)
  windows.show(composer, chat.composer:open(), options.composer)
  vim.w[thread].ullage_chat, vim.w[composer].ullage_chat = chat.id, chat.id
  M.refresh(chat)
  chat.composer:fit()
  chat.thread:refit()
  chat.thread:scroll_to_end()
end

---@type table<integer, integer> The composer under each thread window.
local pairs_by_thread = {}

vim.api.nvim_create_autocmd("WinClosed", {
  group = group,
  callback = function(event)
    local closed = tonumber(event.match)
    for thread, composer in pairs(pairs_by_thread) do
      if closed == thread or closed == composer then
        pairs_by_thread[thread] = nil
        vim.schedule(function()
          windows.close(closed == thread and composer or thread)
        end)
      end
    end
  end,
})

-- So that `:quit` in a chat which is all that is left quits Neovim.
vim.api.nvim_create_autocmd("QuitPre", {
  group = group,
  callback = function()
    local partner = vim.w.ullage == "thread" and "composer"
      or vim.w.ullage == "composer" and "thread"
    local window = partner and windows.find(partner)
    if window then
      vim.api.nvim_win_close(window, true)
    end
  end,
})

vim.api.nvim_create_autocmd("WinResized", {
  group = group,
  callback = function()
    local chat, thread = require("ullage.chats").current, windows.find("thread")
    local columns = thread and vim.api.nvim_win_get_width(thread)
    if not (chat and thread) then
      return
    end
    if vim.w[thread].ullage_width ~= columns then
      vim.w[thread].ullage_width = columns
      chat.thread:refit()
    end
    chat:redraw()
  end,
})

---Show the chat in this tab page, leaving the cursor where it is.
---@param chat ullage.Chat
---@return integer thread
---@return integer composer
function M.open(chat)
  -- Remaking a buffer that the user unloaded closes its window, so that comes first.
  local thread_buffer, composer_buffer = chat.thread.canvas:open(), chat.composer:open()
  local thread = windows.find("thread")
  if not pairs_by_thread[thread] then
    M.close()
    local placement = { split = config.options.side, win = -1, width = width() }
    thread = windows.open("thread", thread_buffer, placement)
    placement = { split = "below", win = thread, height = 4 }
    pairs_by_thread[thread] = windows.open("composer", composer_buffer, placement)
  end
  if vim.w[thread].ullage_chat ~= chat.id then
    fill(chat, thread, pairs_by_thread[thread])
  end
  return thread, pairs_by_thread[thread]
end

---@param chat ullage.Chat
function M.focus(chat)
  local _, composer = M.open(chat)
  vim.api.nvim_set_current_win(composer)
end

---@param chat ullage.Chat
function M.compose(chat)
  M.focus(chat)
  vim.cmd("normal! G")
  vim.cmd.startinsert({ bang = true })
end

---@return boolean closed Whether it was open in this tab page.
function M.close()
  local thread, composer = windows.find("thread"), windows.find("composer")
  windows.close(composer)
  windows.close(thread)
  return (thread or composer) ~= nil
end

---Show another chat wherever one is shown.
---@param chat? ullage.Chat Without one, close them all.
function M.replace(chat)
  for thread, composer in pairs(pairs_by_thread) do
    if chat then
      fill(chat, thread, composer)
    else
      windows.close(composer)
      windows.close(thread)
    end
  end
end

return M
