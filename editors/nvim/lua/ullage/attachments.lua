---What a prompt can carry: a selection, a file, diagnostics.

local files = require("ullage.files")

local M = {}

local function text_of(buffer, first, last)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, first - 1, last, false), "\n")
end

---@param buffer integer
---@param first integer
---@param last integer
---@return table
function M.selection(buffer, first, last)
  return {
    kind = "selection",
    path = files.path_of(buffer),
    text = text_of(buffer, first, last),
    startLine = first,
    endLine = last,
  }
end

---@param buffer integer
---@return table? attachment Nil for an empty buffer with no file.
function M.buffer(buffer)
  local path = files.path_of(buffer)
  if path then
    return { kind = "file", path = path }
  end
  local whole = M.selection(buffer, 1, vim.api.nvim_buf_line_count(buffer))
  return whole.text ~= "" and whole or nil
end

---@param buffer integer
---@param first? integer
---@param last? integer
---@return table? attachment Nil when there are none.
function M.diagnostics(buffer, first, last)
  local found = {}
  for _, diagnostic in ipairs(vim.diagnostic.get(buffer)) do
    local line = diagnostic.lnum + 1
    if not first or (line >= first and line <= last) then
      table.insert(found, {
        line = line,
        severity = vim.diagnostic.severity[diagnostic.severity]:lower():gsub("warn", "warning"),
        message = diagnostic.message,
        source = diagnostic.source,
      })
    end
  end
  return found[1] and { kind = "diagnostics", path = files.path_of(buffer), diagnostics = found }
end

---A file is read when it is sent: from its buffer if the disk is behind, else by the server.
local function with_unsaved_text(attachment)
  if attachment.kind == "file" then
    for _, info in ipairs(vim.fn.getbufinfo({ bufloaded = 1 })) do
      if info.name == attachment.path and (info.changed == 1 or not vim.uv.fs_stat(info.name)) then
        return { kind = "file", path = info.name, text = text_of(info.bufnr, 1, -1) }
      end
    end
  end
  return attachment
end

---Attach each `@file` that the prompt names. Its `@` goes, or some agents would read it again.
---@param typed string
---@param chosen table[]
---@param folder string
---@return string text
---@return table[] attachments
function M.resolve(typed, chosen, folder)
  local attachments = vim.list_slice(chosen)
  local function attach(before, word)
    local name = word:match('^"(.*)"$') or word:match("^.*[^.,:;!?)]")
    local path = name and files.find(name, folder)
    if not path then
      return nil
    end
    local known = vim.iter(attachments):any(function(other)
      return other.kind == "file" and other.path == path
    end)
    if not known then
      table.insert(attachments, { kind = "file", path = path })
    end
    return before .. word
  end
  local text = (" " .. typed):gsub('([%s(])@("[^"\n]+")', attach):gsub("([%s(])@(%S+)", attach)
  return text:sub(2), vim.tbl_map(with_unsaved_text, attachments)
end

---@param attachment table
---@return string
function M.label(attachment)
  local form = attachment.kind == "skill" and ":t:r" or ":~:."
  local name = attachment.path and vim.fn.fnamemodify(attachment.path, form) or "selection"
  if attachment.startLine then
    return ("%s:%d-%d"):format(name, attachment.startLine, attachment.endLine)
  end
  return attachment.kind == "file" and name or ("%s (%s)"):format(name, attachment.kind)
end

return M
