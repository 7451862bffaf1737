---What stands above and below a thread's items.

local asks = require("ullage.asks")
local attachments = require("ullage.attachments")
local items = require("ullage.view.items")
local keys = require("ullage.keys")
local line = require("ullage.view.line")

local M = {}

---@param chat ullage.Chat
---@return ullage.Line[]
function M.header(chat)
  if chat.thread.has_older then
    return {
      items.button("Load older messages", function()
        require("ullage.view.history").load_older(chat)
      end),
    }
  end
  local lines = { line.new({ vim.fn.fnamemodify(chat.server.folder, ":~"), "UllageMuted" }) }
  if not chat.thread.blocks[1] then
    local welcome = "Write to %s below. @ attaches a file, / lists commands."
    table.insert(lines, line.new())
    table.insert(lines, line.new(welcome:format(chat.controls.providerTitle)))
  end
  return lines
end

local function removable(label, text, remove)
  local hint = "  " .. keys.hint({ "remove", "removes" })
  local drawn = line.new({ label, "UllageBusy" }, text, { hint, "UllageMuted" })
  drawn.remove = remove
  return drawn
end

local function add_waiting(lines, chat, width)
  local controls = chat.controls
  if controls.queue[1] or chat.attachments[1] then
    table.insert(lines, line.new())
  end
  for _, prompt in ipairs(controls.queue) do
    local start = line.shorten(prompt.text:gsub("%s+", " "), math.max(width - 20, 20))
    table.insert(
      lines,
      removable("Queued: ", start, function()
        chat:request("ullage/dequeue", { id = prompt.id }, function()
          vim.fn.setreg('"', prompt.text)
        end)
      end)
    )
  end
  if controls.queuePaused and controls.queue[1] then
    table.insert(
      lines,
      items.button("Resume the paused queue", function()
        chat:request("ullage/resumeQueue")
      end)
    )
  end
  for _, attachment in ipairs(chat.attachments) do
    table.insert(
      lines,
      removable("Attached: ", attachments.label(attachment), function()
        chat:detach(attachment)
      end)
    )
  end
end

---@param chat ullage.Chat
---@param width integer
---@return ullage.Line[] lines The last is blank. A cursor that rests there follows the chat.
function M.footer(chat, width)
  local lines, status, asking = {}, chat.status, asks.of(chat.id)[1]
  if not chat.connected then
    lines = {
      line.new(),
      line.new({ "✗ The server stopped. Your draft is kept.", "UllageCritical" }),
      items.button("Restart it", require("ullage.chats").restart),
    }
  elseif status.text ~= "" and not asking then
    local mark = status.state == "idle" and "• " or "◌ "
    local hint = status.busy and { "  " .. keys.hint({ "stop", "stops" }), "UllageMuted" }
    lines = { line.new(), line.new({ mark .. status.text, "UllageBusy" }, hint) }
  end
  add_waiting(lines, chat, width)
  if asks.elsewhere(chat.id) then
    local button = items.button("Another chat is waiting for you", function()
      vim.cmd.Ullage("sessions")
    end)
    vim.list_extend(lines, { line.new(), button })
  end
  require("ullage.view.ask").add(lines, chat)
  table.insert(lines, line.new())
  return lines
end

return M
