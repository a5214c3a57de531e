-- KEYS: receipt, state
-- ARGV: session, token, TTL in microseconds, checkpoint
-- Returns 'ok' or 'lost'.

return once(function()
  local token, lane = unpack(call('HMGET', KEYS[2], 'token', 'lane'))
  if token ~= ARGV[2] then
    return {'lost'}
  end
  schedule(KEYS[2], ARGV[1], lane, clock() + ARGV[3], 'checkpoint', ARGV[4])
  return {'ok'}
end)
