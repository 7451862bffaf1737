---Older pages of a chat, fetched when the user asks for them or for something in them.

local M = {}

---@type table<ullage.Chat, true>
local loading = {}

local function when_drawn(thread, action)
  thread:draw()
  if thread.stale == 0 then
    return action()
  end
  vim.defer_fn(function()
    when_drawn(thread, action)
  end, 1)
end

local function fetch(chat, on_drawn)
  local thread, first = chat.thread, chat.thread.blocks[1]
  if loading[chat] then
    return
  end
  local function done()
    loading[chat] = nil
  end
  loading[chat] = true
  chat:request("ullage/history", { before = first.item.id }, function(page)
    done()
    -- A restart meanwhile replaces every block.
    if thread.blocks[1] == first then
      thread:prepend(page.items, page.hasOlder)
      when_drawn(thread, on_drawn)
    end
  end, done)
end

---Load a page. A cursor that asked for it stays with the item that was first.
---@param chat ullage.Chat
function M.load_older(chat)
  local thread, first = chat.thread, chat.thread.blocks[1]
  fetch(chat, function()
    local window = thread:window()
    if window and vim.fn.line(".", window) == 1 then
      vim.api.nvim_win_set_cursor(window, { thread:row_of(first), 0 })
    end
  end)
end

---Go to an item, loading older pages until it is there.
---@param chat ullage.Chat
---@param id string
function M.reveal(chat, id)
  local thread = chat.thread
  local block = thread.by_id[id]
  if chat ~= require("ullage.chats").current then
    return
  elseif block then
    vim.api.nvim_set_current_win((require("ullage.view.sidebar").open(chat)))
    when_drawn(thread, function()
      local window = thread:window()
      if window then
        vim.api.nvim_win_call(window, function()
          vim.cmd(("normal! %dG0zz"):format(thread:row_of(block)))
        end)
      end
    end)
  elseif thread.has_older then
    fetch(chat, function()
      M.reveal(chat, id)
    end)
  else
    require("ullage.say").warn("that message is not in the chat.")
  end
end

return M
