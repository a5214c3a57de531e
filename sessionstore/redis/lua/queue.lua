-- Shared by the scripts that lease sessions. A session's state has a lane
-- exactly while the session has entries. Its field 'due' is the end of the
-- lease if it has a token, and otherwise the end of a delay. Its field
-- 'not_before' keeps the end of that delay through an acquired lease.

-- How long, in milliseconds, a state without entries outlasts its due time.
local idle_memory = 24 * 60 * 60 * 1000

-- Sets when the session may next be claimed, and any further fields given.
local function schedule(state, session, lane, due, ...)
  call('HSET', state, 'due', digits(due), ...)
  due = math.max(due, call('HGET', state, 'not_before') or 0)
  if lane then
    call('ZADD', named('due', lane), digits(due), session)
  else
    call('PEXPIREAT', state, digits(due / 1000 + idle_memory))
  end
end

-- Returns an entry's time, the call that enqueued it, its ID, and where its
-- payload starts.
local function parse(entry)
  local time, caller, length, start = string.match(entry, '^(%d+) (%S+) (%d+) ()')
  return time, caller, string.sub(entry, start, start + length - 1), start + length
end

-- Adds to a reply, unless a token is given and no longer holds the session:
-- session, lane, checkpoint, attempts, signal, the number of entries, then the
-- ID, payload and time of each.
local function describe(reply, session, token)
  local state = call('HMGET', named('state', session), 'token', 'lane', 'checkpoint', 'attempts', 'signal')
  if token and state[1] ~= token then
    return
  end
  local function add(...)
    for _, value in ipairs({...}) do
      reply[#reply + 1] = value
    end
  end
  local entries = call('LRANGE', named('entries', session), '0', '-1')
  add(session, state[2] or '', state[3] or '', state[4] or '0', state[5] or '', digits(#entries))
  for _, entry in ipairs(entries) do
    local time, _, id, payload = parse(entry)
    add(id, string.sub(entry, payload), time)
  end
end
