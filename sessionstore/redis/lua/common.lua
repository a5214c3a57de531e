-- Opens every script. A script returns a flat list of strings, with '' for a
-- missing value, and takes '1' for true. Redis undoes nothing when a script
-- fails, so each one checks before it writes.

local call = redis.call

-- Lua's own conversion would round a time to 14 digits.
local function digits(number)
  return string.format('%d', number)
end

-- Microseconds on Redis's clock.
local function clock()
  local time = call('TIME')
  return time[1] * 1000000 + time[2]
end

-- A key that only the stored data can name. It has the hash tag of KEYS[1].
local tag
local function named(kind, name)
  tag = tag or string.match(KEYS[1], '^[^}]*}:')
  return tag .. kind .. ':' .. name
end

-- Runs change, unless the receipt at KEYS[1] shows that this call has run
-- before, and returns its result. A nil result leaves no receipt.
local function once(change)
  local receipt = call('GET', KEYS[1])
  if receipt then
    return cmsgpack.unpack(receipt)
  end
  local result = change()
  if result then
    call('SET', KEYS[1], cmsgpack.pack(result), 'EX', '60')
  end
  return result
end
