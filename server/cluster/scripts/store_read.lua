-- Answers one question of a reader's: {'found', ...}, {'none'}, or {an error's code, its message}.
local NONE = { 'none' }
local questions = {}

local function describe(id)
  local fields = call('HMGET', TAPE .. id, 'room', 'start_time_ms', 'tick_rate', 'is_recording',
    'is_live', 'first_tick', 'last_tick', 'first_place', 'next_place', 'bytes')
  return fields[1] and { 'found', id, unpack(fields) }
end

local function found_place(id, member)
  if call('EXISTS', TAPE .. id) == 0 then
    return no_such_recording(id)
  end
  return member and { 'found', member:sub(-20) } or NONE
end

function questions.format()
  return stored_format and { 'found' } or NONE
end

function questions.room(name)
  local id = tape_of_room(name)
  return id and { 'found', name, id } or NONE
end

function questions.next_room(after)
  local member = members(ROOMS, '', after .. '\1', 1)[1]
  return member and { 'found', member:match('^(%Z*)%z?(.*)') } or NONE
end

function questions.next_recording(before, room)
  local key, prefix = RECORDINGS, ''
  if room then
    key, prefix = RECORDINGS_BY_ROOM, room .. '\0'
  end
  local id = members_before(key, prefix, before, 1)[1]
  return not id and NONE or describe(id) or { 'DAMAGED', 'recording ' .. id .. ' is missing' }
end

function questions.tape(id)
  return describe(id) or no_such_recording(id)
end

function questions.at_tick(id, kind, tick)
  return found_place(id, members_before(INDEX .. id, 't' .. tonumber(kind), tick .. '\255', 1)[1])
end

function questions.before(id, kind, place)
  return found_place(id, members_before(INDEX .. id, 'p' .. tonumber(kind), place, 1)[1])
end

-- The head at `place`, or at the checkpoint that ends a gap there, and its place.
local function head_from(id, place)
  local head = call('HGET', PIECES .. id, place)
  if head then
    return head, place
  end
  local later = next_place(id, place)
  head = later and call('HGET', PIECES .. id, later)
  if head and head:match('^%d 1 ') then
    return head, later
  end
end

function questions.piece(id, kinds, from)
  local first, beyond, first_tick = unpack(call('HMGET', TAPE .. id, 'first_place', 'next_place',
    'first_tick'))
  if not first then
    return no_such_recording(id)
  end
  local expected = tonumber(tonumber(from) == 0 and first or from)
  if expected < tonumber(first) then
    return { 'NO_SUCH_RECORDING', 'recording ' .. id .. ' no longer holds what came before tick '
      .. first_tick:match('^0*(%d+)') }
  end
  while expected < tonumber(beyond) do
    local head, place = head_from(id, expected)
    if not head then
      return { 'DAMAGED', string.format('piece %d of tape %s is missing', expected, id) }
    end
    -- A head with no kind is for the reader to report.
    local kind = tonumber(head:match('^[123]') or '')
    if not kind or bit.band(tonumber(kinds), 2 ^ kind) ~= 0 then
      return { 'found', padded(place), head, call('HGET', PIECES .. id, place .. 'd') or '' }
    end
    expected = place + 1
  end
  return NONE
end

function questions.geometry(digest)
  local stored = call('HGET', GEOMETRIES, digest)
  return stored and { 'found', stored } or NONE
end

return questions[ARGV[1]](unpack(ARGV, 2))
