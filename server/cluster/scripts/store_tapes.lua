-- Changes tapes, for the scripts that write. Redis undoes nothing, so a change is first made to
-- copies here, and reaches the keys only in `save_changes`.
local USES, GEOMETRY_USERS = PREFIX .. 'uses:', PREFIX .. 'geometry-users'
local LOOSE, ENDED, RECORDED_BYTES = PREFIX .. 'loose', PREFIX .. 'ended', PREFIX .. 'bytes'
local BY_AGE, BY_SIZE = PREFIX .. 'trim-by-age', PREFIX .. 'trim-by-size'
local WRITERS, SESSIONS = PREFIX .. 'writers', PREFIX .. 'sessions'
-- How long tapes wait for a silent writer, or to be adopted: many leases, and more than a move.
local PATIENCE_MS = 30000
local NO_TICK = padded(0)
local NUMBERS = { first_place = true, next_place = true, bytes = true, is_recording = true,
  is_live = true, end_time_ms = true, trim_time_ms = true }

local writer, session, now_ms = ARGV[1], ARGV[2], tonumber(ARGV[3])
if not now_ms then
  local time = call('TIME')
  now_ms = time[1] * 1000 + math.floor(time[2] / 1000)
end

-- A node that cannot join must not end tapes or apply its retention either.
if tonumber(call('HGET', 'orrery:cluster', 'format') or 0) > FORMAT then
  return redis.error_reply('FORMAT it holds a cluster in the format of a later release')
end

-- A script that comes late, from a connection that was given up, must not undo its successors.
local function session_error()
  return call('HGET', SESSIONS, writer) ~= session
    and redis.error_reply('SESSION it has lost its data, or has not heard from this node for long')
end

-- Each of `tapes` is {id, fields, stored}: its fields now and as Redis has them, or nil if none.
local tapes, writes = {}, {}

local function forget_changes()
  tapes, writes = {}, {}
end

local function later(write)
  writes[#writes + 1] = write
end

local function load_tape(id)
  if not tapes[id] then
    local tape, flat = { id = id, uses = {} }, call('HGETALL', TAPE .. id)
    if #flat > 0 then
      tape.fields, tape.stored = {}, {}
      for i = 1, #flat, 2 do
        local name = flat[i]
        local value = NUMBERS[name] and tonumber(flat[i + 1]) or flat[i + 1]
        tape.fields[name], tape.stored[name] = value, value
      end
    end
    tapes[id] = tape
  end
  return tapes[id], tapes[id].fields
end

-- Pieces

-- Returns the bytes of the geometries that only pieces before `place` named.
local function release_geometries(id, place)
  local bytes = 0
  for _, digest in ipairs(call('ZRANGE', USES .. id, 0, '(' .. place, 'BYSCORE')) do
    bytes = bytes + call('HSTRLEN', GEOMETRIES, digest)
    if call('HINCRBY', GEOMETRY_USERS, digest, -1) <= 0 then
      call('HDEL', GEOMETRY_USERS, digest)
      call('HDEL', GEOMETRIES, digest)
    end
  end
  call('ZREMRANGEBYSCORE', USES .. id, 0, '(' .. place)
  return bytes
end

local function clear_tape(tape)
  tape.uses, tape.is_cleared, tape.drop_before = {}, true, nil
  later(function()
    release_geometries(tape.id, '+inf')
    call('UNLINK', PIECES .. tape.id, INDEX .. tape.id)
  end)
end

-- Returns its bytes.
local function drop_piece(id, kind, place)
  local head = call('HGET', PIECES .. id, place) or ''
  local bytes = call('HSTRLEN', PIECES .. id, place .. 'd')
  call('ZREM', INDEX .. id, 'p' .. kind .. padded(place),
    't' .. kind .. (head:match('^%d %d (%d+)') or '') .. padded(place))
  call('HDEL', PIECES .. id, place, place .. 'd')
  return bytes
end

local function drop_pieces_before(id, fields, place)
  local bytes = release_geometries(id, place)
  fields.first_place, fields.first_tick = place, NO_TICK
  for kind = CHECKPOINT, FRAMES do
    for _, old in ipairs(members_before(INDEX .. id, 'p' .. kind, padded(place), -1)) do
      bytes = bytes + drop_piece(id, kind, tonumber(old))
    end
  end
  fields.bytes = math.max(0, fields.bytes - bytes)
  -- Where both the first checkpoint and the frames after it can show the room.
  for _, kind in ipairs({ CHECKPOINT, FRAMES }) do
    local tick = (members(INDEX .. id, 't' .. kind, '', 1)[1] or NO_TICK):sub(1, 20)
    fields.first_tick = tick > fields.first_tick and tick or fields.first_tick
  end
end

-- The second checkpoint, before which a recording may be shortened if that leaves two.
local function trim_place(id)
  local places = members(INDEX .. id, 'p' .. CHECKPOINT, '', 3)
  return places[3] and tonumber(places[2])
end

local function prune_place(id)
  return tonumber(members_before(INDEX .. id, 'p' .. CHECKPOINT, '\255', 2)[2] or '')
end

-- Tapes

local function remove_tape(tape)
  clear_tape(tape)
  tape.fields = nil
end

local function end_tape(tape)
  local fields = tape.fields
  local is_worth_keeping = fields.is_recording == 1 and fields.next_place > fields.first_place
  if not is_worth_keeping and fields.held_by == '' then
    remove_tape(tape)
  elseif fields.is_live == 1 then
    fields.is_live, fields.end_time_ms = 0, now_ms
  end
end

-- Saving

-- Where a tape with those fields is listed: a sorted set -> {member, score}.
local function listings(id, fields)
  local listed = {}
  if not fields then
    return listed
  end
  local is_held, is_live = fields.held_by ~= '', fields.is_live == 1
  listed[ROOMS] = is_held and { fields.held_by .. '\0' .. id, 0 } or nil
  listed[LOOSE] = is_live and not is_held and { fields.writer .. '\0' .. id, 0 } or nil
  if fields.is_recording == 1 then
    local is_in_use, can_trim = is_live or is_held, fields.trim_time_ms > 0
    listed[RECORDINGS] = { id, 0 }
    listed[RECORDINGS_BY_ROOM] = { fields.room .. '\0' .. id, 0 }
    listed[ENDED] = not is_in_use and { id, fields.end_time_ms } or nil
    listed[BY_AGE] = is_in_use and can_trim and { id, fields.trim_time_ms } or nil
    listed[BY_SIZE] = can_trim and { id, fields.bytes } or nil
  end
  return listed
end

local function relist(tape)
  local old, new = listings(tape.id, tape.stored), listings(tape.id, tape.fields)
  for key, entry in pairs(old) do
    if not new[key] or new[key][1] ~= entry[1] then
      call('ZREM', key, entry[1])
    end
  end
  for key, entry in pairs(new) do
    if not old[key] or old[key][1] ~= entry[1] or old[key][2] ~= entry[2] then
      call('ZADD', key, entry[2], entry[1])
    end
  end
end

local function recorded_bytes(fields)
  return fields and fields.is_recording == 1 and fields.bytes or 0
end

local function save_fields(tape)
  local id, fields = tape.id, tape.fields
  local place = tape.drop_before and tape.drop_before(id)
  if place and place > fields.first_place then
    drop_pieces_before(id, fields, place)
  end
  if fields.is_recording == 1 and (tape.drop_before or tape.has_new_checkpoint) then
    local head = call('HGET', PIECES .. id, trim_place(id) or 0)
    fields.trim_time_ms = head and tonumber(head:match('%d*$')) or 0
  end
  local changed = {}
  for name, value in pairs(fields) do
    if not tape.stored or tape.stored[name] ~= value then
      changed[#changed + 1] = name
      changed[#changed + 1] = value
    end
  end
  if #changed > 0 then
    call('HSET', TAPE .. id, unpack(changed))
  end
end

local function save_changes()
  for _, write in ipairs(writes) do
    write()
  end
  for id, tape in pairs(tapes) do
    if tape.fields then
      save_fields(tape)
    elseif tape.stored then
      call('UNLINK', TAPE .. id)
    end
    relist(tape)
    local growth = recorded_bytes(tape.fields) - recorded_bytes(tape.stored)
    if growth ~= 0 then
      call('INCRBY', RECORDED_BYTES, growth)
    end
  end
  forget_changes()
end
