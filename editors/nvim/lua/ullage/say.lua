---Messages for the user.

local function at(level)
  ---@param message string
  return function(message)
    vim.notify("ullage: " .. message, level)
  end
end

return {
  info = at(vim.log.levels.INFO),
  warn = at(vim.log.levels.WARN),
  -- Not ERROR: inside a command or a mapping, that raises and buries the text in a traceback.
  problem = vim.schedule_wrap(at(vim.log.levels.ERROR)),
}
