-- Enqueues the offer whose keys and arguments start at these positions. The
-- remembered ID names the call that offered it, and so serves as the receipt.
-- Keys: id, note, state, entries, the lane's due times, sessions, waiting, the
--       note that withholds the entry (or its own note again), and with a
--       follow the last two keys of follow_set.lua
-- Arguments: call, lane, session, ID, payload, session depth, total depth, memory
--       in milliseconds, the outcomes for queued and for full, the entry's age in
--       microseconds, and with a follow the arguments of follow_set.lua
-- Returns 'accepted', 'duplicate', 'withheld', 'session-full' or 'queue-full'.
local function enqueue(key, argument)
  local memo, note, state, entries, due, sessions, waiting, unless = unpack(KEYS, key)
  local caller, lane, session, id, payload, session_depth, total_depth, memory, queued, full, age = unpack(ARGV, argument)

  local remembered, noted, withheld = unpack(call('MGET', memo, note, unless))
  if remembered then
    local first, admission = string.match(remembered, '^(%S+) (%S+)')
    return first == caller and admission or 'duplicate'
  elseif noted then
    return 'duplicate'
  elseif withheld then
    return 'withheld'
  end

  local depth, refusal = call('LLEN', entries), nil
  if depth >= tonumber(session_depth) then
    refusal = 'session-full'
  elseif call('ZCARD', waiting) >= tonumber(total_depth) then
    refusal = 'queue-full'
  end
  if refusal then
    call('SET', memo, caller .. ' ' .. refusal .. ' ' .. full, 'PX', memory)
    return refusal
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
  if KEYS[key + 8] then
    store_follow(now, KEYS[key + 8], KEYS[key + 9], unpack(ARGV, argument + 11))
  end
  return 'accepted'
end
