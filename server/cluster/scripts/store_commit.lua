-- Applies batches, each whole or not at all. After the three of store_tapes.lua, the arguments are
-- steps: a name and its values. Replies with {} for each batch, or {an error's code, its message}.
local DIGEST_BYTES = 32
local DIRECTORY_ROOM = 'orrery:room:'

local function not_open(id)
  return { 'STORAGE', 'tape ' .. id .. ' is not open' }
end

-- To write to a tape is to take it over.
local function take_live(id)
  local tape, fields = load_tape(id)
  if fields and fields.is_live == 1 then
    fields.writer = writer
    return tape, fields
  end
end

local function has_geometry(tape, digest)
  return tape.uses[digest] or not tape.is_cleared and call('ZSCORE', USES .. tape.id, digest)
end

local function use_geometry(tape, digest, place)
  tape.uses[digest] = true
  later(function() call('ZADD', USES .. tape.id, place, digest) end)
end

local function held_tape(name)
  local id = tape_of_room(name)
  if id and not load_tape(id).stored then
    later(function() call('ZREM', ROOMS, name .. '\0' .. id) end)
  end
  for _, tape in pairs(tapes) do
    if tape.fields and tape.fields.held_by == name then
      return tape
    end
  end
end

-- Each step returns nothing, or why its batch is refused.
local steps = {}

function steps.fence(room, epoch)
  local current = call('HGET', DIRECTORY_ROOM .. room, 'epoch')
  if not current or tonumber(current) < tonumber(epoch) then
    return { 'UNAVAILABLE', 'the directory does not have room "' .. room .. '" as this node\'s' }
  elseif tonumber(current) > tonumber(epoch) then
    return { 'MOVED', 'room "' .. room .. '" has a new owner' }
  end
end

function steps.open(id, room, start_time_ms, tick_rate, is_recording)
  local tape, fields = load_tape(id)
  if not fields then
    clear_tape(tape)
    fields = { room = room, start_time_ms = start_time_ms, tick_rate = tick_rate, held_by = '',
      is_recording = tonumber(is_recording), first_tick = NO_TICK, last_tick = NO_TICK,
      first_place = 1, next_place = 1, bytes = 0, trim_time_ms = 0 }
    tape.fields = fields
  elseif fields.room ~= room or fields.is_recording ~= tonumber(is_recording) then
    return { 'STORAGE', 'another tape has the id ' .. id }
  end
  fields.is_live, fields.end_time_ms, fields.writer = 1, 0, writer
end

function steps.geometry(id, digest, checksum, body)
  local tape, fields = take_live(id)
  if not tape then
    return not_open(id)
  end
  if not has_geometry(tape, digest) then
    local stored = checksum .. body
    fields.bytes = fields.bytes + #stored
    later(function()
      call('HINCRBY', GEOMETRY_USERS, digest, 1)
      if call('HGET', GEOMETRIES, digest) ~= stored then
        call('HSET', GEOMETRIES, digest, stored)
      end
    end)
  end
  use_geometry(tape, digest, fields.next_place)
end

function steps.piece(id, place, kind, after_gap, first_tick, last_tick, checksum, digests, seats, body)
  local tape, fields = take_live(id)
  place, kind, after_gap = tonumber(place), tonumber(kind), tonumber(after_gap)
  if not tape then
    return not_open(id)
  elseif place < fields.next_place or place > fields.next_place and after_gap == 0 then
    return { 'STORAGE', string.format('tape %s: piece %d cannot be stored, since %d is next', id,
      place, fields.next_place) }
  end
  for at = 1, #digests, DIGEST_BYTES do
    local digest = digests:sub(at, at + DIGEST_BYTES - 1)
    if not has_geometry(tape, digest) then
      return { 'STORAGE', string.format('tape %s: piece %d needs a geometry that is not on it', id,
        place) }
    end
    use_geometry(tape, digest, place)
  end
  if fields.first_place == fields.next_place then
    fields.first_place, fields.first_tick = place, first_tick
  end
  fields.next_place, fields.bytes = place + 1, fields.bytes + #digests + #seats + #body
  fields.last_tick = last_tick > fields.last_tick and last_tick or fields.last_tick
  tape.has_new_checkpoint = tape.has_new_checkpoint or kind == CHECKPOINT
  later(function()
    local head = string.format('%d %d %s %s %s %d %d %d', kind, after_gap, first_tick, last_tick,
      checksum, #digests, #seats, now_ms)
    call('HSET', PIECES .. id, place, head, place .. 'd', digests .. seats .. body)
    call('ZADD', INDEX .. id, 0, 'p' .. kind .. padded(place),
      0, 't' .. kind .. first_tick .. padded(place))
  end)
end

function steps.prune(id)
  local tape, fields = load_tape(id)
  if fields and fields.is_recording == 0 then
    tape.drop_before = prune_place
  end
end

-- An offered tape's writer is a stand-in, which is never heard from again: OFFERER+TAPE.
function steps.offer(id)
  local _, fields = load_tape(id)
  if fields and fields.is_live == 1 then
    local stand_in = writer .. '+' .. id
    fields.writer = stand_in
    later(function() call('ZADD', WRITERS, now_ms + PATIENCE_MS, stand_in) end)
  end
end

function steps.finish(id)
  local tape, fields = load_tape(id)
  local offerer = fields and fields.writer:match('^(.*)%+')
  if fields and (fields.writer == writer or offerer and offerer ~= writer) then
    end_tape(tape)
  end
end

function steps.set_aside(id)
  local _, fields = load_tape(id)
  if fields then
    fields.held_by, fields.is_live, fields.end_time_ms = '', 0, now_ms
  end
end

function steps.delete(id)
  local tape, fields = load_tape(id)
  if not fields or fields.is_recording == 0 and fields.is_live == 1 then
    return no_such_recording(id)
  elseif fields.is_live == 1 or fields.held_by ~= '' then
    return { 'INVALID', 'room "' .. fields.room .. '" is still using recording ' .. id
      .. '; stop the recording first' }
  end
  remove_tape(tape)
end

function steps.remove_room(name)
  local tape = held_tape(name)
  if tape then
    tape.fields.held_by = ''
    end_tape(tape)
  end
end

function steps.set_room(name, id)
  local tape, fields = take_live(id)
  if not tape then
    return not_open(id)
  elseif fields.held_by == '' then
    steps.remove_room(name)
    fields.held_by = name
    -- Its node says so too, but on another connection, and may die with commands acknowledged.
    later(function()
      if call('EXISTS', DIRECTORY_ROOM .. name) == 1 then
        call('HSET', DIRECTORY_ROOM .. name, 'persistent', 1)
      end
    end)
  elseif fields.held_by ~= name then
    return { 'INVALID', 'tape ' .. id .. ' is another room\'s' }
  end
end

local VALUE_COUNTS = { fence = 2, open = 5, geometry = 4, piece = 10, prune = 1, offer = 1,
  finish = 1, set_aside = 1, delete = 1, remove_room = 1, set_room = 2, commit = 0, filler = 1 }

local failure = session_error()
if failure then
  return failure
end
local outcomes, at, refusal = {}, 4, nil
while at <= #ARGV do
  local name = ARGV[at]
  local last = at + VALUE_COUNTS[name]
  if name == 'commit' then
    if refusal then
      forget_changes()
    else
      save_changes()
    end
    outcomes[#outcomes + 1], refusal = refusal or {}, nil
  elseif name ~= 'filler' then
    refusal = refusal or steps[name](unpack(ARGV, at + 1, last))
  end
  at = last + 1
end
return outcomes
