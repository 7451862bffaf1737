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
  local room = columns - vim.fn.strdisplaywidth(described) - 4
  local title = room >= 8 and require("ullage.view.line").shorten(controls.title, room) or ""
  return (" %s  %%=%%<%s "):format(bars.escape(title), bars.colored(described, "UllageMuted"))
end

---@param chat ullage.Chat
local function meter_bar(chat)
  local meter, label = chat.meter, chat:label()
  local color = meter.state == "known" and severity[meter.severity] or "UllageMuted"
  -- A long diff scrolls its own title out of the thread.
  local ask = require("ullage.asks").of(chat.id)[1]
  label = ask and "? " .. ask.title or label
  local urgent = ask or not chat.connected
  local state = bars.colored(label or "", urgent and "UllageWarning" or "UllageBusy")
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

---Open whichever of the two windows is not given.
---@return integer thread
local function pair_up(chat, thread, composer)
  local placement = composer and { split = "above", win = composer }
    or { split = config.options.side, win = -1, width = width() }
  thread = thread or windows.open("thread", chat.thread.canvas:open(), placement)
  placement = { split = "below", win = thread, height = 4 }
  composer = composer or windows.open("composer", chat.composer:open(), placement)
  pairs_by_thread[thread], vim.w[composer].ullage_height = composer, nil
  fill(chat, thread, composer)
  return thread
end

---Half a chat closes too, except after `:only`, which asks for a chat that fills the screen.
local function on_partner_closed(window)
  local chat = require("ullage.chats").current
  if chat and windows.is_alone(window) and vim.w[window].ullage then
    pair_up(chat, windows.find("thread"), windows.find("composer"))
  elseif vim.api.nvim_win_is_valid(window) and vim.w[window].ullage then
    windows.close(window)
  end
end

vim.api.nvim_create_autocmd("WinClosed", {
  group = group,
  callback = function(event)
    local closed = tonumber(event.match)
    for thread, composer in pairs(pairs_by_thread) do
      if closed == thread or closed == composer then
        pairs_by_thread[thread] = nil
        vim.schedule_wrap(on_partner_closed)(closed == thread and composer or thread)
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
  chat.thread.canvas:open()
  chat.composer:open()
  local thread = windows.find("thread")
  if not pairs_by_thread[thread] then
    M.close()
    thread = pair_up(chat)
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
