-- KEYS: records, names
-- ARGV: first bound, last bound, limit, reverse
-- Returns each name and its record.

local command = ARGV[4] == '1' and 'ZREVRANGEBYLEX' or 'ZRANGEBYLEX'
local page = {}
for _, name in ipairs(call(command, KEYS[2], ARGV[1], ARGV[2], 'LIMIT', '0', ARGV[3])) do
  page[#page + 1] = name
  page[#page + 1] = call('HGET', KEYS[1], name)
end
return page
