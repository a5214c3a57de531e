-- KEYS: waiting, sessions
-- Returns the numbers of entries and sessions, and the greatest age in microseconds.

local oldest = call('ZRANGE', KEYS[1], '0', '0', 'WITHSCORES')[2]
return {
  digits(call('ZCARD', KEYS[1])),
  digits(call('SCARD', KEYS[2])),
  digits(oldest and clock() - oldest or 0),
}
