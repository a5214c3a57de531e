-- A repeat needs no receipt: it can only renew what its token still holds.
-- KEYS: each session's state
-- ARGV: TTL in microseconds, then each session and its token
-- Returns for each whether it is held, and its signal.

local due, reply = clock() + ARGV[1], {}
for i, state in ipairs(KEYS) do
  local token, lane, signal = unpack(call('HMGET', state, 'token', 'lane', 'signal'))
  local held = token == ARGV[2 * i + 1]
  if held then
    schedule(state, ARGV[2 * i], lane, due)
  end
  reply[2 * i - 1] = held and '1' or '0'
  reply[2 * i] = held and signal or ''
end
return reply
