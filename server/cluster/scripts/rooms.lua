-- The directory: who has each room, and every way in which that changes.

-- A node that wakes from a longer pause than this could bring back a room that ended elsewhere.
local ENDED_MS = 86400000
-- A row of `sync`: verb, name, epoch, persistent, template, capacity, status, users. Either of the
-- last two may be '-', to leave it as it is.
local ROW_ARGUMENTS = 8
-- A claim takes a room's place, so a player who follows no redirect could fill the cluster.
local MAX_CLAIMS_PER_MAKER = 8

local function optional(argument)
  return argument ~= '' and argument
end

local function write_room(room)
  local present, missing = {}, {}
  for _, field in ipairs(ROOM_FIELDS) do
    if room[field] then
      present[#present + 1] = field
      present[#present + 1] = room[field]
    else
      missing[#missing + 1] = field
    end
  end
  call('HSET', ROOM .. room.name, unpack(present))
  if #missing > 0 then
    call('HDEL', ROOM .. room.name, unpack(missing))
  end
end

local function disown(room)
  if room.node then
    call('SREM', OWNED .. room.node, room.name)
    call('SREM', ARRIVALS .. room.node, room.name)
  else
    call('SREM', ORPHANS, room.name)
  end
  call('ZREM', CLAIMS, room.name)
end

local function give(room, node, epoch)
  disown(room)
  room.node, room.epoch, room.heir = node, epoch, false
  call('SADD', OWNED .. node, room.name)
  write_room(room)
end

local function drop(room)
  disown(room)
  if room.capacity then
    leave_pool(room)
  end
  call('DEL', ROOM .. room.name)
  call('ZREM', NAMES, room.name)
  if room.moved then
    call('SET', ENDED .. room.name, next_epoch(), 'PX', ENDED_MS)
  end
end

-- An orphan keeps its epoch, so its node can still have it back until another is given it.
local function forfeit(room)
  if not room.persistent then
    return drop(room)
  end
  disown(room)
  room.node, room.open = false, false
  write_room(room)
  call('SADD', ORPHANS, room.name)
end

local function count_claims(maker)
  for _, name in ipairs(call('SMEMBERS', CLAIMED .. maker)) do
    if not call('ZSCORE', CLAIMS, name) then
      call('SREM', CLAIMED .. maker, name)
    end
  end
  return call('SCARD', CLAIMED .. maker)
end

-- Returns false and a refusal if it cannot. `node` and `maker` may be false.
local function claim(room, node, claim_ms, maker)
  if not is_settled() then
    return false, refuse('UNSETTLED')
  elseif maker and count_claims(maker) >= MAX_CLAIMS_PER_MAKER then
    return false, refuse('UNFOLLOWED')
  end
  node = node or choose_node_for_new_room()
  if not node then
    return false, refuse('FULL')
  end
  give(room, node, next_epoch())
  call('ZADD', CLAIMS, now_ms + claim_ms, room.name)
  charge(node)
  if maker then
    call('SADD', CLAIMED .. maker, room.name)
    call('PEXPIRE', CLAIMED .. maker, claim_ms)
  end
  return true
end

local function may_hold(room, epoch)
  if room.epoch == epoch then
    return room.node == caller or not room.node
  elseif tonumber(room.epoch) > tonumber(epoch) then
    return false
  elseif room.offered and tonumber(room.offered) >= tonumber(epoch) then
    return room.heir == caller and room.offered == epoch
  end
  -- Redis has gone back to an earlier owner, or that owner was the first to enter it again.
  if room.node and room.node ~= caller then
    call('HSET', NODE .. room.node, 'stale', 1)
  end
  return true
end

-- Returns whether the caller now has the room, and the room.
local function hold(name, epoch, persistent, template, capacity)
  local room = read_room(name)
  if room and not may_hold(room, epoch) then
    return false, room
  elseif not room and tonumber(call('GET', ENDED .. name) or 0) > tonumber(epoch) then
    return false, false
  end
  room = room or {name = name}
  if room.capacity and (room.template ~= template or not capacity) then
    leave_pool(room)
  end
  room.open, room.persistent, room.template, room.capacity = '1', persistent, template, capacity
  give(room, caller, epoch)
  call('ZADD', NAMES, 0, name)
  if capacity then
    join_pool(room)
  end
  if tonumber(epoch) > tonumber(call('HGET', CLUSTER, 'epoch') or 0) then
    call('HSET', CLUSTER, 'epoch', epoch)
  end
  return true, room
end

-- Returns whether the row found the room its own, and else the room as it is.
local function sync_row(verb, name, epoch, persistent, template, capacity, status, users)
  local is_own, room
  if verb == 'hold' then
    is_own, room = hold(name, epoch, optional(persistent), optional(template), optional(capacity))
  else
    room = read_room(name)
    is_own = room and room.epoch == epoch and
      (verb ~= 'unclaim' or room.node == caller or not (room.open or room.persistent))
  end
  if not is_own then
    return {0, verb == 'hold' and describe_room(room)}
  elseif verb == 'release' or verb == 'unclaim' then
    drop(room)
    if room.node and room.node ~= caller then
      rank(room.node)
    end
  else
    if status ~= '-' then
      call('HSET', ROOM .. name, 'status', status)
    end
    if room.capacity and users ~= '-' then
      set_seats(room, users)
    end
  end
  return {1}
end

function operations.sync()
  go_on_when_full()
  -- Whoever owns rooms must be among the leases, or nobody would ever clear them.
  call('ZADD', LEASES, 'NX', now_ms, caller)
  local outcomes = {}
  for i = 3, #ARGV, ROW_ARGUMENTS do
    outcomes[#outcomes + 1] = sync_row(unpack(ARGV, i, i + ROW_ARGUMENTS - 1))
  end
  rank(caller)
  return outcomes
end

-- Those that give one room return whether they made it, and the room.

function operations.find(name)
  local room = read_room(name)
  -- Its node may not have entered it again yet.
  if not room and not is_settled() then
    return refuse('UNSETTLED')
  end
  return {0, describe_room(room)}
end

function operations.claim(name, template, is_here, claim_ms, maker)
  go_on_when_full()
  local room = read_room(name)
  if room then
    return {0, describe_room(room)}
  end
  room = {name = name, template = optional(template)}
  local is_claimed, refusal = claim(room, is_here == '1' and caller, claim_ms, optional(maker))
  return is_claimed and {1, describe_room(room)} or refusal
end

function operations.offer(name, epoch)
  local room = read_room(name)
  if not room or room.epoch ~= epoch or room.node ~= caller then
    return refuse('LOST')
  end
  room.heir = choose_node_for_old_room(caller)
  if not room.heir then
    return refuse('FULL')
  end
  room.offered, room.moved = next_epoch(), '1'
  write_room(room)
  charge(room.heir)
  room.node, room.epoch, room.open = room.heir, room.offered, false
  return {0, describe_room(room)}
end

function operations.list(after, count)
  local rooms = {}
  for _, name in ipairs(call('ZRANGEBYLEX', NAMES, '(' .. after, '+', 'LIMIT', 0, count)) do
    rooms[#rooms + 1] = describe_room(read_room(name)) or nil
  end
  return rooms
end
