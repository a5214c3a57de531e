-- KEYS: see session.lua
-- ARGV: version
-- Returns 'conflict', or 'ok' and the birth of the session if there was one.

return once(function()
  local version, birth = unpack(call('HMGET', head, 'version', 'birth'))
  if version and version ~= ARGV[1] then
    return {'conflict'}
  end
  clear()
  call('UNLINK', head)
  return {'ok', birth or ''}
end)
