-- KEYS: receipt, state, entries
-- ARGV: signal
-- Returns whether the signal was left.

return once(function()
  if call('EXISTS', KEYS[3]) == 0 then
    return {'0'}
  end
  call('HSET', KEYS[2], 'signal', ARGV[1])
  return {'1'}
end)
