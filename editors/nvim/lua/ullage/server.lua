---The connection to `ullage serve`: one for each working directory, started on demand.

local config = require("ullage.config")
local say = require("ullage.say")

---@class ullage.Listener
---@field handlers table<string, fun(params: table, server: ullage.Server): table?>
---@field on_ready fun(server: ullage.Server)
---@field on_exit fun(server: ullage.Server)

---@class ullage.Server
---@field folder string
---@field client? vim.lsp.Client Set once the server has initialised.
---@field private listener ullage.Listener
---@field private run? { client_id?: integer, held: function[], unanswered: table<function, true> }
local Server = {}
Server.__index = Server

local M = { protocol = 1 }

---@type table<string, ullage.Server>
M.by_folder = {}

---An empty Lua table would be sent as a list.
local function object(fields)
  return next(fields) and fields or vim.empty_dict()
end

---@param folder string
---@param listener ullage.Listener
---@return ullage.Server
function M.get(folder, listener)
  M.by_folder[folder] = M.by_folder[folder]
    or setmetatable({ folder = folder, listener = listener }, Server)
  return M.by_folder[folder]
end

---@param method string
---@param params table
function M.notify_all(method, params)
  for _, server in pairs(M.by_folder) do
    if server.client then
      server.client:notify(method, params)
    end
  end
end

function M.send_settings()
  local settings = { ullage = object(config.options.settings) }
  M.notify_all("workspace/didChangeConfiguration", { settings = settings })
end

---@return string? problem
function M.find_program()
  local program = config.options.cmd[1]
  if vim.fn.executable(program) == 0 then
    return ("cannot run `%s`. Install the server, or set `cmd`: :help ullage-install"):format(
      program
    )
  end
end

---@private
---@param problem? string
function Server:finish(problem)
  local run = self.run
  self.run, self.client = nil, nil
  if problem then
    say.problem(problem)
  end
  self.listener.on_exit(self)
  for fail in pairs(run.unanswered) do
    fail()
  end
end

---@private
function Server:start()
  local missing = M.find_program()
  if missing then
    -- Like any other failure it comes later, so the requests made meanwhile share its message.
    return vim.schedule(function()
      self:finish(missing)
    end)
  end
  local run = self.run
  local options = config.options
  local trusted = options.trusted
  if type(trusted) == "function" then
    trusted = trusted(self.folder)
  end
  local handlers = {}
  for method, handle in pairs(self.listener.handlers) do
    handlers[method] = function(_, params)
      return self.run == run and handle(params, self) or vim.empty_dict()
    end
  end

  local function spawn(dispatchers)
    local function on_exit(code, signal)
      -- Neovim is told of a clean exit, or it would add a message of its own to ours.
      dispatchers.on_exit(0, 0)
      vim.schedule(function()
        if self.run == run and vim.v.exiting == vim.NIL then
          local cause = signal ~= 0 and "signal " .. signal or "exit code " .. code
          self:finish(("the server stopped (%s). Run :Ullage restart"):format(cause))
        end
      end)
    end
    local ours = vim.tbl_extend("force", dispatchers, { on_exit = on_exit })
    return vim.lsp.rpc.start(options.cmd, ours)
  end

  local function on_init(client, result)
    if self.run ~= run then
      return
    end
    if vim.tbl_get(result, "capabilities", "experimental", "ullage", "version") ~= M.protocol then
      return self:stop("the server and the plugin differ in version. Update both.")
    end
    self.client = client
    self.listener.on_ready(self)
    for _, send in ipairs(run.held) do
      send()
    end
  end

  run.client_id = vim.lsp.start({
    name = "ullage",
    cmd = spawn,
    root_dir = self.folder,
    init_options = { trusted = trusted or nil, settings = object(options.settings) },
    handlers = handlers,
    on_init = on_init,
  }, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  if not run.client_id then
    self:finish()
  end
end

---@param problem? string Why, if the user did not ask for it.
function Server:stop(problem)
  local client = self.run and vim.lsp.get_client_by_id(self.run.client_id)
  if client then
    client:stop(true)
    self:finish(problem)
  end
end

---Send a request, starting the server if need be. A failure is shown to the user.
---@param method string
---@param params table
---@param on_result? fun(result: table)
---@param on_failure? fun()
function Server:request(method, params, on_result, on_failure)
  local starting = not self.run
  self.run = self.run or { held = {}, unanswered = {} }
  local run = self.run

  local function fail()
    return on_failure and on_failure()
  end
  local function on_reply(failure, result)
    if self.run ~= run then
      return
    end
    run.unanswered[fail] = nil
    if failure then
      say.problem(failure.message)
      fail()
    elseif on_result then
      on_result(result)
    end
  end
  local function send()
    self.client.rpc.request(method, object(params), on_reply)
  end

  run.unanswered[fail] = true
  if self.client then
    return send()
  end
  table.insert(run.held, send)
  if starting then
    self:start()
  end
end

return M
