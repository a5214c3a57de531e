-- The tally's own key serves as the receipt.
-- KEYS: counts, tally
-- ARGV: TTL in milliseconds, then each counter and its delta

if call('SET', KEYS[2], '1', 'NX', 'EX', '120') then
  for i = 2, #ARGV, 2 do
    call('HINCRBY', KEYS[1], ARGV[i], ARGV[i + 1])
  end
  call('PEXPIRE', KEYS[1], ARGV[1])
end
return {}
