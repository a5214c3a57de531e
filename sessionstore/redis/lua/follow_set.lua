-- KEYS: receipt, follow, the lane's follows
-- ARGV: key, value, memory

return once(function()
  store_follow(clock(), KEYS[2], KEYS[3], unpack(ARGV))
  return {}
end)
