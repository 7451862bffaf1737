local Meter = require("lualine.component"):extend()

local function severity_color()
  local meter = require("ullage").meter()
  if meter and meter.severity ~= "normal" then
    local group = require("ullage.highlights").severity[meter.severity]
    local color = vim.api.nvim_get_hl(0, { name = group, link = false }).fg
    return { fg = color and ("#%06x"):format(color) }
  end
  return {}
end

function Meter:init(options)
  Meter.super.init(
    self,
    vim.tbl_extend("keep", options or {}, {
      color = severity_color,
      on_click = function()
        vim.cmd.Ullage("summary")
      end,
    })
  )
end

function Meter.update_status()
  return require("ullage").statusline({ escape = true })
end

return Meter
