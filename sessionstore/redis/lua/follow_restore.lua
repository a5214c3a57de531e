-- KEYS: follow, the lane's follows
-- ARGV: overwrite, key, value, when it expires in microseconds, memory in milliseconds

if ARGV[1] == '1' or call('EXISTS', KEYS[1]) == 0 then
  call('SET', KEYS[1], ARGV[3], 'PXAT', digits(ARGV[4] / 1000))
  call('ZADD', KEYS[2], digits(ARGV[4] - ARGV[5] * 1000), ARGV[2])
  call('PEXPIRE', KEYS[2], ARGV[5])
end
return {}
