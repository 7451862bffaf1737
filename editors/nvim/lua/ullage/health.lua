---`:checkhealth ullage`

local M = {}

local function check_providers(providers)
  vim.health.start("Providers")
  local ready = false
  for _, provider in ipairs(providers) do
    if provider.available then
      ready = true
      vim.health.ok(provider.title .. (provider.note and ": " .. provider.note or ""))
    else
      vim.health.info(provider.title .. ": " .. provider.problem)
    end
  end
  if not ready then
    vim.health.error("No provider can run.", "Set up one of those above.")
  end
end

function M.check()
  vim.health.start("Server")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("ullage needs Neovim 0.11 or later.")
  end
  local missing = require("ullage.server").find_program()
  if missing then
    return vim.health.error(missing)
  end
  local command = table.concat(require("ullage.config").options.cmd, " ")
  local server, answer = require("ullage.chats").server(), nil
  server:request("ullage/providers", {}, function(result)
    answer = result
  end, function()
    answer = false
  end)
  vim.wait(30000, function()
    return answer ~= nil
  end, 20)
  if not answer then
    local advice = "Its error output is in " .. vim.lsp.log.get_filename()
    return vim.health.error(("`%s` did not answer."):format(command), advice)
  end
  local version = vim.tbl_get(server.client, "server_info", "version") or "unknown"
  vim.health.ok(("`%s`, version %s, is serving %s"):format(command, version, server.folder))
  check_providers(answer.providers)
end

return M
