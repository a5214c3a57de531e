-- KEYS: receipt, state
-- ARGV: session, token, TTL in microseconds
-- Returns whether the token has the session.

return once(function()
  local now = clock()
  local token, lane, due, claimed = unpack(call('HMGET', KEYS[2], 'token', 'lane', 'due', 'claimed'))
  local mine = token == ARGV[2]
  if token and not mine and tonumber(due) > now then
    return {'0'}
  end
  schedule(KEYS[2], ARGV[1], lane, now + ARGV[3], 'token', ARGV[2], 'claimed', mine and claimed or '0')
  return {'1'}
end)
