-- A repeat needs no receipt: its holder has the slot already.
-- KEYS: slots
-- ARGV: holder, limit, TTL in microseconds, the longest life in microseconds or 0
-- Returns whether the slot is granted, and the wait in microseconds.

local slots, holder, now = KEYS[1], ARGV[1], clock()

local function expiry(rank)
  return tonumber(call('ZRANGE', slots, rank, rank, 'WITHSCORES')[2])
end

call('ZREMRANGEBYSCORE', slots, '-inf', digits(now))
if ARGV[4] ~= '0' then
  call('ZREMRANGEBYSCORE', slots, '(' .. digits(now + ARGV[4]), '+inf')
end
if call('ZCARD', slots) >= tonumber(ARGV[2]) and not call('ZSCORE', slots, holder) then
  return {'0', digits((expiry('0') or now) - now)}
end
call('ZADD', slots, digits(now + ARGV[3]), holder)
call('PEXPIREAT', slots, digits(expiry('-1') / 1000 + 1))
return {'1', '0'}
