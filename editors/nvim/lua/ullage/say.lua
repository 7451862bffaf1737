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
  -- Later, because inside a command an error raises, and a traceback buries the text.
  problem = vim.schedule_wrap(at(vim.log.levels.ERROR)),
}
