-- Shared by the scripts that touch follows. Memory is in milliseconds.

local function forget_follows(list, now, memory)
  call('ZREMRANGEBYSCORE', list, '-inf', digits(now - memory * 1000))
end

-- An empty value removes the follow.
local function store_follow(now, follow, list, key, value, memory)
  if value == '' then
    call('DEL', follow)
    call('ZREM', list, key)
    return
  end
  call('SET', follow, value, 'PX', memory)
  call('ZADD', list, digits(now), key)
  call('PEXPIRE', list, memory)
  forget_follows(list, now, memory)
end
