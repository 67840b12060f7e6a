-- What a writer does beside batches. The fourth argument names the job, which replies with 1 if it
-- has more to do.
local TENDED, CALM_UNTIL = PREFIX .. 'tended', PREFIX .. 'calm-until'
local COMMANDS = { 'exists', 'get', 'hdel', 'hget', 'hgetall', 'hincrby', 'hmget', 'hset',
  'hstrlen', 'incrby', 'set', 'time', 'unlink', 'zadd', 'zrange', 'zrem', 'zremrangebyscore',
  'zscore' }
-- Tapes that one step may end, remove or shorten, since all other nodes wait meanwhile.
local drops_left = 16

local function lowest(key, below)
  return call('ZRANGE', key, '-inf', '(' .. below, 'BYSCORE', 'LIMIT', 0, 1)[1]
end

-- `member` of `key` names the tape. One that Redis has lost is only struck from there.
local function drop(key, member, change)
  local tape, fields = load_tape(member:match('%Z*$'))
  call('ZREM', key, member)
  if fields then
    change(tape)
  end
  save_changes()
  drops_left = drops_left - 1
end

local function shorten(tape)
  tape.drop_before = trim_place
  -- So that it is listed anew.
  tape.stored.trim_time_ms = -1
  later(function()
    call('ZREM', BY_AGE, tape.id)
    call('ZREM', BY_SIZE, tape.id)
  end)
end

local function drop_each(key, find, change)
  while drops_left > 0 do
    local member = find()
    if not member then
      return
    end
    drop(key, member, change)
  end
end

local function dismiss(name)
  drop_each(LOOSE, function()
    local id = members(LOOSE, name .. '\0', '', 1)[1]
    return id and name .. '\0' .. id
  end, end_tape)
  if drops_left > 0 then
    call('ZREM', WRITERS, name)
    call('HDEL', SESSIONS, name)
    drops_left = drops_left - 1
  end
end

local function dismiss_the_silent()
  -- If nobody has come for so long, it may be Redis that was away. All get time to return.
  if now_ms - tonumber(call('GET', TENDED) or now_ms) > PATIENCE_MS / 2 then
    call('SET', CALM_UNTIL, now_ms + PATIENCE_MS)
  end
  call('SET', TENDED, now_ms)
  local is_calm = now_ms < tonumber(call('GET', CALM_UNTIL) or 0)
  while drops_left > 0 do
    -- One that has left has the deadline 0.
    local name = lowest(WRITERS, is_calm and 1 or now_ms)
    if not name then
      return
    end
    dismiss(name)
  end
end

local function drop_old(oldest_ms)
  drop_each(ENDED, function() return lowest(ENDED, oldest_ms) end, remove_tape)
  drop_each(BY_AGE, function() return lowest(BY_AGE, oldest_ms) end, shorten)
end

local function drop_excess(keep_bytes)
  local function total()
    return tonumber(call('GET', RECORDED_BYTES) or 0)
  end
  drop_each(ENDED, function()
    local id = total() > keep_bytes and lowest(ENDED, '+inf')
    -- The last one left is shortened instead, so that a little too much does not cost it all.
    return id and tonumber(call('HGET', TAPE .. id, 'bytes') or 0) < total() and id
  end, remove_tape)
  drop_each(BY_SIZE, function()
    return total() > keep_bytes and call('ZRANGE', BY_SIZE, -1, -1)[1]
  end, shorten)
end

local jobs = {}

function jobs.greet()
  -- A command that is denied in the middle of a batch would leave half of it.
  for _, command in ipairs(COMMANDS) do
    local is_known, is_allowed = pcall(redis.acl_check_cmd, command, FORMAT_KEY, FORMAT_KEY,
      FORMAT_KEY)
    if is_known and not is_allowed then
      return redis.error_reply('NOPERM this user may not run ' .. command:upper() .. ' on '
        .. PREFIX .. '*')
    end
  end
  call('SET', FORMAT_KEY, FORMAT)
  if tonumber(session) > tonumber(call('HGET', SESSIONS, writer) or 0) then
    call('HSET', SESSIONS, writer, session)
  end
  call('ZADD', WRITERS, now_ms + PATIENCE_MS, writer)
end

function jobs.tend(keep_ms, keep_bytes)
  local failure = session_error()
  if failure then
    return failure
  end
  call('ZADD', WRITERS, now_ms + PATIENCE_MS, writer)
  dismiss_the_silent()
  if tonumber(keep_ms) > 0 then
    drop_old(now_ms - tonumber(keep_ms))
  end
  if tonumber(keep_bytes) > 0 then
    drop_excess(tonumber(keep_bytes))
  end
end

function jobs.leave()
  call('ZADD', WRITERS, 0, writer)
  dismiss(writer)
end

return jobs[ARGV[4]](unpack(ARGV, 5)) or drops_left == 0 and 1 or 0
