-- KEYS: sessions
-- Returns the time, then each session as describe gives it.

local reply = {digits(clock())}
for _, session in ipairs(call('SMEMBERS', KEYS[1])) do
  describe(reply, session)
end
return reply
