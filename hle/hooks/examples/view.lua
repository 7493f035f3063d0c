-- A port of the PC rehearsal's `copy_view`.

---@param buffer integer
---@param screen integer
function copy_view(buffer, screen)
  for row = 0, 111 do
    write(screen + 320 * row, read(buffer + 160 * row, 144))
  end
end
