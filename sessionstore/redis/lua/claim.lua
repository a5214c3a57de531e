-- Adds to a reply the time, then each claimed session as describe gives it.
-- KEYS: receipt first
-- ARGV: token, TTL in microseconds, the most to claim, the number of lanes, then each lane
local function claim(reply)
  local token, now = ARGV[1], clock()

  local claimed = once(function()
    local due = {}
    for k = 5, 4 + ARGV[4] do
      local page = call('ZRANGE', named('due', ARGV[k]), '-inf', digits(now), 'BYSCORE', 'LIMIT', '0', ARGV[3], 'WITHSCORES')
      for i = 1, #page, 2 do
        due[#due + 1] = {session = page[i], since = tonumber(page[i + 1]), lane = ARGV[k]}
      end
    end
    if #due == 0 then
      return nil -- an idle poll writes nothing
    end
    table.sort(due, function(a, b) return a.since < b.since end)

    local sessions = {}
    for i = 1, math.min(#due, tonumber(ARGV[3])) do
      local session, lane = due[i].session, due[i].lane
      local state = named('state', session)
      schedule(state, session, lane, now + ARGV[2], 'token', token, 'claimed', '1')
      call('HINCRBY', state, 'attempts', '1')
      sessions[i] = session
    end
    return sessions
  end)

  reply[#reply + 1] = digits(now)
  for _, session in ipairs(claimed or {}) do
    describe(reply, session, token)
  end
  return reply
end
