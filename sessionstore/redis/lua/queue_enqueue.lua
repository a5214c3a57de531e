-- The remembered ID names the call that offered it, and so serves as the receipt.
-- KEYS: id, note, state, entries, the lane's due times, sessions, waiting, and
--       with a follow the last two keys of follow_set.lua
-- ARGV: call, lane, session, ID, payload, session depth, total depth, memory in
--       milliseconds, the outcomes for queued and for full, the entry's age in
--       microseconds, and with a follow the arguments of follow_set.lua
-- Returns 'accepted', 'duplicate', 'session-full' or 'queue-full'.

local memo, note, state, entries, due, sessions, waiting = unpack(KEYS)
local caller, lane, session, id, payload, session_depth, total_depth, memory, queued, full, age = unpack(ARGV)

local remembered, noted = unpack(call('MGET', memo, note))
if remembered then
  local first, admission = string.match(remembered, '^(%S+) (%S+)')
  return {first == caller and admission or 'duplicate'}
elseif noted then
  return {'duplicate'}
end

local depth, refusal = call('LLEN', entries), nil
if depth >= tonumber(session_depth) then
  refusal = 'session-full'
elseif call('ZCARD', waiting) >= tonumber(total_depth) then
  refusal = 'queue-full'
end
if refusal then
  call('SET', memo, caller .. ' ' .. refusal .. ' ' .. full, 'PX', memory)
  return {refusal}
end

local now = clock()
-- The ID expires only once it is finished, so no two entries ever share one.
call('SET', memo, caller .. ' accepted ' .. queued)
call('RPUSH', entries, digits(now - age) .. ' ' .. caller .. ' ' .. #id .. ' ' .. id .. payload)
call('ZADD', waiting, digits(now - age), id)
if depth == 0 then
  local held_until, not_before = unpack(call('HMGET', state, 'due', 'not_before'))
  if held_until then
    call('PERSIST', state)
  end
  call('HSET', state, 'lane', lane)
  call('ZADD', due, digits(math.max(now, held_until or 0, not_before or 0)), session)
  call('SADD', sessions, session)
end
if KEYS[8] then
  store_follow(now, KEYS[8], KEYS[9], unpack(ARGV, 12))
end
return {'accepted'}
