-- KEYS: receipt, records, names, birth
-- ARGV: a birth that is in the index or '', then for each change: name, version
--       (-1 for any), whether to set rather than remove, value
-- Returns 'conflict'; 'unindexed' if the table needs a birth and has none; or
-- 'ok' and the births that can leave the index.

local records, names, offered = KEYS[2], KEYS[3], ARGV[1]

return once(function()
  local versions, writes, sets = {}, {}, false
  for i = 2, #ARGV, 4 do
    local name, wanted, set = ARGV[i], tonumber(ARGV[i + 1]), ARGV[i + 2] == '1'
    local version = versions[name] or tonumber(string.match(call('HGET', records, name) or '0', '^%d+'))
    if wanted ~= -1 and wanted ~= version then
      return {'conflict'}
    end
    versions[name] = set and version + 1 or 0
    writes[#writes + 1] = {name, set and digits(version + 1) .. ' ' .. ARGV[i + 3]}
    sets = sets or set
  end
  local birth = call('GET', KEYS[4])
  if sets and not birth and offered == '' then
    return {'unindexed'}
  end

  for _, write in ipairs(writes) do
    local name, record = write[1], write[2]
    if record then
      call('HSET', records, name, record)
      call('ZADD', names, '0', name)
    else
      call('HDEL', records, name)
      call('ZREM', names, name)
    end
  end
  if call('EXISTS', records) == 0 then
    call('DEL', KEYS[4])
    return {'ok', offered, birth or ''}
  elseif birth then
    return {'ok', offered}
  end
  call('SET', KEYS[4], offered)
  return {'ok'}
end)
