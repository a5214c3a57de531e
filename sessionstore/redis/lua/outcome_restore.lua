-- KEYS: an ID or a note
-- ARGV: its value, when it expires in milliseconds

call('SET', KEYS[1], ARGV[1], 'NX', 'PXAT', ARGV[2])
return {}
