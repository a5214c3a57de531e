-- KEYS: receipt, note, id
-- ARGV: outcome, memory in milliseconds

return once(function()
  if call('EXISTS', KEYS[3]) == 0 then
    call('SET', KEYS[2], ARGV[1], 'PX', ARGV[2])
  end
  return {}
end)
