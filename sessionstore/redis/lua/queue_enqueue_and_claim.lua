-- KEYS: receipt, then those of enqueue.lua
-- ARGV: those of claim.lua, then those of enqueue.lua
-- Returns the admission and, if that is 'accepted', what claim adds.

local admission = enqueue(2, 5 + ARGV[4])
if admission ~= 'accepted' then
  return {admission}
end
return claim({admission})
