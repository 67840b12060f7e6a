-- What every script of the store starts with: its format, its keys and its indexes of pieces.
-- docs/format.md describes them.
local FORMAT = 1
local PREFIX = 'orrery:store:'
local FORMAT_KEY = PREFIX .. 'format'
local ROOMS, GEOMETRIES = PREFIX .. 'rooms', PREFIX .. 'geometries'
local RECORDINGS, RECORDINGS_BY_ROOM = PREFIX .. 'recordings', PREFIX .. 'recordings-by-room'
local TAPE, PIECES, INDEX = PREFIX .. 'tape:', PREFIX .. 'pieces:', PREFIX .. 'index:'
local CHECKPOINT, FRAMES = 1, 3
local call = redis.call

local stored_format = call('GET', FORMAT_KEY)
if stored_format and stored_format ~= tostring(FORMAT) then
  return redis.error_reply(string.format(
    'FORMAT its store has format %s, and this server knows format %d',
    stored_format:match('^%d%d?%d?%d?$') or '(unreadable)', FORMAT))
end

-- Ticks exceed what a Lua number holds, so they stay texts of 20 digits, which sort as numbers do.
local function padded(place)
  return string.format('%020d', place)
end

-- The members of `key` that start with `prefix`, without it, from `from` on.
local function members(key, prefix, from, count)
  local found = call('ZRANGE', key, '[' .. prefix .. from, '(' .. prefix .. '\255', 'BYLEX',
    'LIMIT', 0, count)
  for i, member in ipairs(found) do
    found[i] = member:sub(#prefix + 1)
  end
  return found
end

-- As `members`, but downwards from below `before`.
local function members_before(key, prefix, before, count)
  local found = call('ZRANGE', key, '(' .. prefix .. before, '[' .. prefix, 'BYLEX', 'REV',
    'LIMIT', 0, count)
  for i, member in ipairs(found) do
    found[i] = member:sub(#prefix + 1)
  end
  return found
end

local function tape_of_room(name)
  return members(ROOMS, name .. '\0', '', 1)[1]
end

-- The first place at or after `from` that holds a piece, or nil.
local function next_place(id, from)
  local least
  for kind = CHECKPOINT, FRAMES do
    local place = tonumber(members(INDEX .. id, 'p' .. kind, padded(from), 1)[1] or '')
    if place and (not least or place < least) then
      least = place
    end
  end
  return least
end

local function no_such_recording(id)
  return { 'NO_SUCH_RECORDING', 'no recording has the id "' .. id .. '"' }
end
