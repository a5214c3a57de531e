-- KEYS: the lane's follows
-- ARGV: first rank, last rank, memory
-- Returns each key and its value.

forget_follows(KEYS[1], clock(), ARGV[3])
local page = {}
for _, key in ipairs(call('ZRANGE', KEYS[1], ARGV[1], ARGV[2], 'REV')) do
  local value = call('GET', named('follow', key))
  if value then
    page[#page + 1] = key
    page[#page + 1] = value
  end
end
return page
