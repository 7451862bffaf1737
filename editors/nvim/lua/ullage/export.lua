---A chat as Markdown or JSON, in a new buffer or a file.

local say = require("ullage.say")

local M = {}

local function show(result, format)
  vim.cmd.stopinsert()
  vim.cmd.tabnew()
  vim.bo.modeline = false
  local lines = vim.split(result.text:gsub("\n$", ""), "\n", { plain = true })
  vim.api.nvim_buf_set_lines(0, 0, -1, false, lines)
  -- With a name that is taken, :write would be one key from replacing that file.
  if not vim.uv.fs_stat(result.fileName) and vim.fn.bufexists(result.fileName) == 0 then
    vim.api.nvim_buf_set_name(0, result.fileName)
  end
  vim.bo.filetype = format
end

local function write(result, path, overwrite)
  local file, problem, code = vim.uv.fs_open(path, overwrite and "w" or "wx", tonumber("644", 8))
  if file then
    problem = select(2, vim.uv.fs_write(file, result.text))
    vim.uv.fs_close(file)
  end
  if code == "EEXIST" then
    say.problem(path .. " exists. :Ullage! export replaces it.")
  elseif problem then
    say.problem("cannot export: " .. problem)
  else
    say.info("exported to " .. vim.fn.fnamemodify(path, ":~:."))
  end
end

---@param chat ullage.Chat
---@param target string A format, a file name, or "".
---@param overwrite boolean
function M.run(chat, target, overwrite)
  local format = (target == "json" or vim.endswith(target, ".json")) and "json" or "markdown"
  local path = target ~= "" and target ~= format and vim.fs.abspath(vim.fs.normalize(target))
  chat:request("ullage/export", { format = format }, function(result)
    if path then
      write(result, path, overwrite)
    else
      show(result, format)
    end
  end)
end

return M
