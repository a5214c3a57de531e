-- KEYS: counts
-- ARGV: overwrite, when it expires in milliseconds, then each counter and its value

if ARGV[1] == '1' or call('EXISTS', KEYS[1]) == 0 then
  call('DEL', KEYS[1])
  for i = 3, #ARGV, 2 do
    call('HSET', KEYS[1], ARGV[i], ARGV[i + 1])
  end
  call('PEXPIREAT', KEYS[1], ARGV[2])
end
return {}
