-- A repeat needs no receipt: its holder has the slot already.
-- KEYS: slots
-- ARGV: holder, limit, TTL in microseconds, the horizon in microseconds
-- Returns whether the slot is granted, and the wait in microseconds.

local slots, holder, now = KEYS[1], ARGV[1], clock()

local function expiry(rank)
  return tonumber(call('ZRANGE', slots, rank, rank, 'WITHSCORES')[2])
end

call('ZREMRANGEBYSCORE', slots, '-inf', digits(now))
local held, limit = call('ZCARD', slots), tonumber(ARGV[2])
if held >= limit and not call('ZSCORE', slots, holder) then
  held = held - call('ZREMRANGEBYSCORE', slots, '(' .. digits(now + ARGV[4]), '+inf')
  if held >= limit then
    return {'0', digits((expiry('0') or now) - now)}
  end
end
call('ZADD', slots, digits(now + ARGV[3]), holder)
call('PEXPIREAT', slots, digits(expiry('-1') / 1000 + 1))
return {'1', '0'}
