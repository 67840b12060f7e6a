-- Chooses the node for a room.

-- A room counts against its node for one or two of these, until the node's own measure shows it.
local DEBT_PERIOD_MS = 1500
-- So many of the best are tried, which is more than are likely to have just died.
local CANDIDATES = 32

-- A node's score is the time that it would have to spare with one more room.
local function rank(node)
  local load = read_hash(NODE .. node, {'spare', 'cost', 'max_rooms', 'draining', 'debt', 'old_debt'})
  if not load.spare or load.draining == '1' or
    call('SCARD', OWNED .. node) >= tonumber(load.max_rooms) then
    call('ZREM', RANKING, node)
  else
    local rooms = 1 + (load.debt or 0) + (load.old_debt or 0)
    call('ZADD', RANKING, load.spare - rooms * load.cost, node)
  end
end

local function age_debt(node)
  local load = read_hash(NODE .. node, {'debt', 'debt_since'})
  if now_ms - (load.debt_since or 0) >= DEBT_PERIOD_MS then
    call('HSET', NODE .. node, 'old_debt', load.debt or 0, 'debt', 0, 'debt_since', now_ms)
  end
end

local function charge(node)
  call('HINCRBY', NODE .. node, 'debt', 1)
  rank(node)
end

-- One that is late with its renewals, or whose connection has closed, has probably died.
local function seems_well(node)
  return now_ms < tonumber(call('HGET', NODE .. node, 'late') or 0) and
    call('PUBSUB', 'NUMSUB', NUDGE .. node)[2] > 0
end

local function choose_node(min_score, except)
  local late = false
  for _, node in ipairs(call('ZREVRANGEBYSCORE', RANKING, 'inf', min_score, 'LIMIT', 0, CANDIDATES)) do
    if not is_alive(node) then
      call('ZREM', RANKING, node)
    elseif node ~= except then
      if seems_well(node) then
        return node
      end
      late = late or node
    end
  end
  return late
end

local function choose_node_for_new_room()
  return choose_node(0)
end

-- A room that has players is better off on a busy node than on none.
local function choose_node_for_old_room(except)
  return choose_node('-inf', except)
end
