-- KEYS: head, threads, log
-- ARGV: thread, length of the tail
-- Returns version, head, the thread's head, the log's length, then the tail.

local head = call('HMGET', KEYS[1], 'version', 'head')
if not head[1] then
  return {'0', '', '', '0'}
end
local length = call('LLEN', KEYS[3])
local view = {head[1], head[2], call('HGET', KEYS[2], ARGV[1]) or '', digits(length)}
local tail = math.min(tonumber(ARGV[2]), length)
if tail > 0 then
  for _, entry in ipairs(call('LRANGE', KEYS[3], digits(-tail), '-1')) do
    view[#view + 1] = entry
  end
end
return view
