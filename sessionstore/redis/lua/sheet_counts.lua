-- KEYS: counts
-- ARGV: the counters to read, or none for all
-- Returns each counter that exists and its value.

if #ARGV == 0 then
  return call('HGETALL', KEYS[1])
end
local counts = {}
for _, name in ipairs(ARGV) do
  local value = call('HGET', KEYS[1], name)
  if value then
    counts[#counts + 1] = name
    counts[#counts + 1] = value
  end
end
return counts
