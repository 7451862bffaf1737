---Unsent prompts, kept from one run of Neovim to the next in a folder private to the user.

local M = {}

local folder = vim.fs.joinpath(vim.fn.stdpath("state"), "ullage-drafts")

---Nobody returns to an empty chat, so its draft goes to the working directory's next new one.
local function path_of(chat)
  local name = chat.thread.blocks[1] and chat.id or vim.fn.sha256(chat.server.folder)
  return vim.fs.joinpath(folder, name)
end

---Restoring a draft removes it, so that a second Neovim cannot send it too.
---@param chat ullage.Chat
function M.restore(chat)
  local file = io.open(path_of(chat), "rb")
  if file then
    chat.composer:add((file:read("*a"):gsub("\n$", "")))
    file:close()
    os.remove(path_of(chat))
  end
end

---@param chat ullage.Chat
function M.keep(chat)
  local text = chat.composer:text()
  if text:find("%S") then
    vim.fn.mkdir(folder, "p", "0o700")
    local file = assert(io.open(path_of(chat), "ab"))
    file:write(text, "\n")
    file:close()
  end
end

return M
