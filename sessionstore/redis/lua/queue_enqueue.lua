-- KEYS, ARGV: see enqueue.lua
-- Returns the admission.

return {enqueue(1, 1)}
