-- Shared by the scripts that change a session.
-- KEYS: receipt, head, threads, blobs

local head, threads, blobs = KEYS[2], KEYS[3], KEYS[4]

local function clear()
  for _, name in ipairs(call('HKEYS', threads)) do
    call('UNLINK', named('log', name))
  end
  call('UNLINK', threads, blobs)
end
