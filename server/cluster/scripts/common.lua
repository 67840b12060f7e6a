-- The registry's keys, and its records of nodes and rooms. The registry's files, joined in the order
-- that script.c gives, are one script. ARGV is an operation, the caller's id, and its arguments.

local CLUSTER = 'orrery:cluster' -- hash: format, run, era, epoch, heard, settled, forgiven
local LEASES = 'orrery:leases' -- sorted set: node, by the end of its lease
local RANKING = 'orrery:ranking' -- sorted set: node that takes rooms, by time to spare
local NODE = 'orrery:node:' -- hash: what it says of itself, and rooms lately placed on it
local OWNED = 'orrery:owned:' -- set: a node's rooms and claims
local ARRIVALS = 'orrery:arrivals:' -- set: those that it has to restore
local ROOM = 'orrery:room:' -- hash: ROOM_FIELDS
local NAMES = 'orrery:names' -- sorted set: room, for listing
local CLAIMS = 'orrery:claims' -- sorted set: room that is not open, by its deadline
local CLAIMED = 'orrery:claimed:' -- set, expiring: the rooms that a player's joins have claimed
local ORPHANS = 'orrery:orphans' -- set: persistent rooms that have no node
local ENDED = 'orrery:ended:' -- string, expiring: below this epoch the room is gone for good
local NAMED = 'orrery:named' -- hash: template to the number of its last room
local POOL = 'orrery:pool:' -- sorted set: a template's pooled rooms, by age
local VACANT = 'orrery:vacant:' -- sorted set: those with a free seat
local SEATED = 'orrery:seated:' -- hash: a template's users to their rooms
local SEATS = 'orrery:seats:' -- sorted set: a room's users, by when their promise ends, or inf
local PROMISES = 'orrery:promises' -- sorted set: room, by when its first promise ends
local INBOX = 'orrery:inbox:' -- list: the keys of a node's errands and answers
local NUDGE = 'orrery:nudge:' -- channel

-- A field that is missing reads as false. `node` is missing from an orphan, and `capacity` from a
-- room that is not pooled. `offered` is the last epoch that an heir was offered.
local ROOM_FIELDS = {'epoch', 'node', 'open', 'persistent', 'template', 'capacity', 'heir',
  'offered', 'moved'}

local call = redis.call
local operations = {}
local caller = ARGV[2]
local time = call('TIME')
local now_us = time[1] * 1000000 + time[2]
local now_ms = math.floor(now_us / 1000)

local function decimal(number)
  return string.format('%.0f', number)
end

-- script.c puts each into words. Redis would take a lone word for the message, and not the code.
local function refuse(word)
  return redis.error_reply(word .. ' by the registry')
end

local function read_hash(key, fields)
  local values, record = call('HMGET', key, unpack(fields)), {}
  for i, field in ipairs(fields) do
    record[field] = values[i]
  end
  return record
end

-- A full Redis refuses only a script's first write, and never a deletion. The directory is
-- bounded, and rooms that are not stored need no more, so it goes on.
local function go_on_when_full()
  call('DEL', 'orrery:nothing')
end

-- Epochs follow the clock, so they go on rising after Redis has lost the counter.
local function next_epoch()
  local epoch = decimal(math.max(now_us, (call('HGET', CLUSTER, 'epoch') or 0) + 1))
  call('HSET', CLUSTER, 'epoch', epoch)
  return epoch
end

local function is_settled()
  local settled_ms = call('HGET', CLUSTER, 'settled')
  return settled_ms and now_ms >= tonumber(settled_ms)
end

local function is_alive(node)
  return node and tonumber(call('ZSCORE', LEASES, node) or 0) > now_ms
end

local function read_room(name)
  local room = read_hash(ROOM .. name, ROOM_FIELDS)
  room.name = name
  return room.epoch and room
end

local described_nodes = {}

-- These two are read by script.c.
local function describe_node(node)
  if node and described_nodes[node] == nil then
    described_nodes[node] = is_alive(node) and
      {node, unpack(call('HMGET', NODE .. node, 'name', 'address', 'url', 'draining'))}
  end
  return node and described_nodes[node]
end

-- A nil would cut the reply short.
local function describe_room(room)
  return room and {room.name, room.epoch, room.open or false, room.persistent or false,
    room.template or false, room.capacity or false, call('HGET', ROOM .. room.name, 'status'),
    describe_node(room.node)}
end
