-- KEYS: receipt, then each lane's due times
-- ARGV: see claim.lua

return claim({})
