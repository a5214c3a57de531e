-- KEYS: receipt, note
-- ARGV: outcome, memory in milliseconds

return once(function()
  call('SET', KEYS[2], ARGV[1], 'PX', ARGV[2])
  return {}
end)
