---Unsent prompts, kept from one run of Neovim to the next in a folder private to the user.

local M = {}

local folder = vim.fs.joinpath(vim.fn.stdpath("state"), "ullage-drafts")

---Taking a draft removes it, so that a second Neovim cannot send it too.
---@param session_id string
---@return string
function M.take(session_id)
  local path = vim.fs.joinpath(folder, session_id)
  local file = io.open(path, "rb")
  if not file then
    return ""
  end
  local text = file:read("*a")
  file:close()
  os.remove(path)
  return text
end

---@param session_id string
---@param text string
function M.keep(session_id, text)
  if text:find("%S") then
    vim.fn.mkdir(folder, "p", "0o700")
    local left_by_another = M.take(session_id)
    local file = assert(io.open(vim.fs.joinpath(folder, session_id), "wb"))
    file:write(left_by_another, left_by_another == "" and "" or "\n", text)
    file:close()
  end
end

return M
