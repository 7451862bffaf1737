local M = {}

M.severity = { normal = "UllageMeter", warning = "UllageWarning", critical = "UllageCritical" }

local links = {
  UllageUser = "Function",
  UllagePrompt = "CursorLine",
  UllageHeading = "Title",
  UllageMuted = "Comment",
  UllageKey = "Special",
  UllageBusy = "DiagnosticInfo",
  UllageSuccess = "DiagnosticOk",
  UllageMeter = "DiagnosticOk",
  UllageWarning = "DiagnosticWarn",
  UllageCritical = "DiagnosticError",
  UllageCode = "CursorLine",
  UllageAdded = "Added",
  UllageRemoved = "Removed",
  UllageEmpty = "NonText",
}

-- A colour scheme has no set of groups that are sure to differ, so the bar brings its own.
local palette = {
  { fg = "#4e9be0", ctermfg = 74 },
  { fg = "#d98e3b", ctermfg = 172 },
  { fg = "#4cae7c", ctermfg = 72 },
  { fg = "#b47fd6", ctermfg = 140 },
  { fg = "#d9708f", ctermfg = 168 },
  { fg = "#3db3bd", ctermfg = 37 },
  { fg = "#a8a63c", ctermfg = 142 },
  { fg = "#8a8fa8", ctermfg = 103 },
}

---@param color integer A segment's `color`.
---@return string
function M.segment(color)
  return "UllageSegment" .. color % #palette + 1
end

local function define()
  for group, link in pairs(links) do
    vim.api.nvim_set_hl(0, group, { link = link, default = true })
  end
  for index, color in ipairs(palette) do
    vim.api.nvim_set_hl(0, M.segment(index - 1), vim.tbl_extend("keep", color, { default = true }))
  end
end

define()
vim.api.nvim_create_autocmd("ColorScheme", {
  group = vim.api.nvim_create_augroup("ullage.highlights", {}),
  callback = define,
})

return M
