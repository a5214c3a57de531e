-- KEYS: a string or a hash
-- Returns nothing if it is missing or never expires. Otherwise returns when it
-- expires in milliseconds, then the string, or each field and its value.

local expires = call('PEXPIRETIME', KEYS[1])
if expires < 0 then
  return {}
end
local reply = call('TYPE', KEYS[1]).ok == 'hash' and call('HGETALL', KEYS[1]) or {call('GET', KEYS[1])}
table.insert(reply, 1, digits(expires))
return reply
