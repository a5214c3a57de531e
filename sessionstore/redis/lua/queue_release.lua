-- KEYS: receipt, state
-- ARGV: session, token, delay in microseconds, refund
-- Returns 'ok' or 'lost'.

return once(function()
  local token, lane, claimed = unpack(call('HMGET', KEYS[2], 'token', 'lane', 'claimed'))
  if token ~= ARGV[2] then
    return {'lost'}
  end
  call('HDEL', KEYS[2], 'token', 'claimed')
  if claimed == '1' and ARGV[4] == '1' then
    call('HINCRBY', KEYS[2], 'attempts', '-1')
  end
  schedule(KEYS[2], ARGV[1], lane, clock() + ARGV[3])
  return {'ok'}
end)
