-- Renews a node's lease. Each renewal also does a bounded share of clearing up after others.

-- Rooms that each kind of clearing handles in one renewal: a few milliseconds of Redis's time.
local SWEEP_ROOMS = 64
local MAX_LISTED_NODES = 4096

-- Returns the era, which changes when Redis restarts or is emptied.
local function notice_outage(run, lease_ms)
  local cluster = read_hash(CLUSTER, {'run', 'era', 'heard'})
  if cluster.run ~= run then
    cluster.era = next_epoch()
    call('HSET', CLUSTER, 'run', run, 'era', cluster.era, 'settled', now_ms + lease_ms)
  end
  -- If nobody was heard, the fault was Redis's or the network's, and all get time to come back.
  if now_ms - (cluster.heard or 0) > lease_ms / 2 then
    call('HSET', CLUSTER, 'forgiven', now_ms + lease_ms)
  end
  call('HSET', CLUSTER, 'heard', now_ms)
  return cluster.era
end

-- The next four return whether they left work undone.

local function clear_dead_node()
  -- A node that has left has a lease that ends at 0.
  local is_forgiving = now_ms < tonumber(call('HGET', CLUSTER, 'forgiven'))
  local node = call('ZRANGEBYSCORE', LEASES, 0, is_forgiving and 0 or now_ms, 'LIMIT', 0, 1)[1]
  if not node then
    return false
  end
  call('ZREM', RANKING, node)
  for _, name in ipairs(call('SPOP', OWNED .. node, SWEEP_ROOMS)) do
    local room = read_room(name)
    if room and room.node == node then
      forfeit(room)
    end
  end
  if call('EXISTS', OWNED .. node) == 0 then
    call('DEL', NODE .. node, ARRIVALS .. node, INBOX .. node)
    call('ZREM', LEASES, node)
  end
  return true
end

local function clear_due(key, clear)
  local names = call('ZRANGEBYSCORE', key, 0, now_ms, 'LIMIT', 0, SWEEP_ROOMS)
  for _, name in ipairs(names) do
    call('ZREM', key, name)
    local room = read_room(name)
    if room then
      clear(room)
    end
  end
  return #names == SWEEP_ROOMS
end

local function share_out_orphans()
  local is_nudged = {}
  for _, name in ipairs(call('SRANDMEMBER', ORPHANS, SWEEP_ROOMS)) do
    local room, node = read_room(name), choose_node_for_old_room()
    if not node then
      return false
    elseif not room then
      call('SREM', ORPHANS, name)
    else
      room.moved = '1'
      give(room, node, next_epoch())
      call('SADD', ARRIVALS .. node, name)
      charge(node)
      is_nudged[node] = is_nudged[node] or call('PUBLISH', NUDGE .. node, 'renew')
    end
  end
  return call('EXISTS', ORPHANS) == 1
end

local function sweep()
  local dead_remain = clear_dead_node()
  local claims_remain = clear_due(CLAIMS, forfeit)
  local promises_remain = clear_due(PROMISES, function(room)
    count_seats(room, now_ms)
  end)
  return share_out_orphans() or dead_remain or claims_remain or promises_remain
end

-- They stay in the set until they are held, so a reply that is lost costs nothing.
local function describe_arrivals(count, claim_ms)
  local rooms = {}
  for _, name in ipairs(call('SRANDMEMBER', ARRIVALS .. caller, count)) do
    rooms[#rooms + 1] = describe_room(read_room(name)) or nil
    call('ZADD', CLAIMS, 'NX', now_ms + claim_ms, name)
  end
  return rooms
end

-- After the arguments that are named come the fields and values of the node's hash.
function operations.renew(format, run, lease_ms, claim_ms, arrival_count, ...)
  -- A node that cannot use the store must not be given rooms either.
  if tonumber(call('HGET', CLUSTER, 'format') or 0) > tonumber(format) or
    tonumber(call('GET', 'orrery:store:format') or 0) > tonumber(format) then
    return refuse('FORMAT')
  end
  go_on_when_full()
  call('HSET', CLUSTER, 'format', format)
  local era = notice_outage(run, tonumber(lease_ms))
  local node = NODE .. caller
  local is_in_doubt = call('HDEL', node, 'stale') == 1 or not is_alive(caller)
  call('ZADD', LEASES, now_ms + lease_ms, caller)
  call('HSET', node, 'late', now_ms + math.floor(lease_ms / 2), ...)
  call('HSETNX', node, 'since', decimal(now_us))
  age_debt(caller)
  rank(caller)

  local unsettled_ms = math.max(0, call('HGET', CLUSTER, 'settled') - now_ms)
  -- A node in doubt first gets the chance to have its own orphans back.
  local work_remains = unsettled_ms == 0 and (is_in_doubt or sweep())
  return {era, is_in_doubt, unsettled_ms, work_remains, call('EXISTS', INBOX .. caller),
    call('SCARD', ARRIVALS .. caller), describe_arrivals(arrival_count, claim_ms)}
end

function operations.leave()
  go_on_when_full()
  call('ZADD', LEASES, 'XX', 0, caller)
  local survivor = choose_node_for_old_room(caller)
  return survivor and call('PUBLISH', NUDGE .. survivor, 'renew')
end

function operations.list_nodes()
  local nodes = call('ZRANGEBYSCORE', LEASES, now_ms + 1, 'inf', 'LIMIT', 0, MAX_LISTED_NODES)
  local since_us = {}
  for _, node in ipairs(nodes) do
    since_us[node] = tonumber(call('HGET', NODE .. node, 'since') or 0)
  end
  table.sort(nodes, function(a, b)
    return since_us[a] > since_us[b]
  end)
  for i, node in ipairs(nodes) do
    nodes[i] = describe_node(node)
  end
  return nodes
end
