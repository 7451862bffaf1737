---@class ullage.Config
---@field cmd? string[] The server's command line.
---@field settings? table Overrides the server's config.toml, key by key.
---@field trusted? boolean|fun(folder: string): boolean Vouch for a folder, so that nothing asks.
---@field provider? string The provider of new chats. Without it, a picker opens.
---@field side? "left"|"right" Where the chat opens.
---@field width? number The chat's width in columns or, below 1, as a share of the screen.
---@field keys? table<string, string|string[]|false> Keys in ullage's own buffers, by action.

local defaults = {
  cmd = { "ullage", "serve" },
  settings = {},
  trusted = false,
  side = "right",
  width = 0.42,
  keys = {
    send = "<CR>",
    send_typing = "<C-s>",
    earlier = "<C-p>",
    later = "<C-n>",
    compose = { "i", "a", "o", "I", "A" },
    select = "<CR>",
    fold = "za",
    unfold = "zo",
    refold = "zc",
    unfold_all = "zR",
    refold_all = "zM",
    next_prompt = "]]",
    previous_prompt = "[[",
    open_file = { "gf", "gF" },
    remove = "dd",
    allow = "ga",
    allow_always = "gA",
    deny = "gd",
    reply = "gR",
    stop = "<C-c>",
    context = "gl",
    options = "gm",
    sessions = "gs",
    exact = "K",
    close = "q",
    dismiss = { "q", "<Esc>" },
    help = "g?",
  },
}

local types = {
  cmd = "table",
  settings = "table",
  trusted = { "boolean", "function" },
  provider = "string",
  side = "string",
  width = "number",
  keys = "table",
}

local M = { options = defaults }

local function require_that(condition, problem, name)
  if not condition then
    error("ullage.setup: " .. problem:format(name), 0)
  end
end

---@param options ullage.Config
function M.set(options)
  for name, value in pairs(options) do
    require_that(types[name], "unknown option `%s`", name)
    vim.validate("ullage.setup: " .. name, value, types[name])
  end
  for action in pairs(options.keys or {}) do
    require_that(defaults.keys[action], "unknown action `keys.%s`", action)
  end
  local merged = vim.tbl_extend("force", defaults, options)
  merged.keys = vim.tbl_extend("force", defaults.keys, merged.keys)
  require_that(type(merged.cmd[1]) == "string", "`%s` must be a list of strings", "cmd")
  require_that(merged.side == "left" or merged.side == "right", "`%s` is left or right", "side")
  require_that(merged.width > 0, "`%s` must be above 0", "width")
  M.options = merged
end

return M
