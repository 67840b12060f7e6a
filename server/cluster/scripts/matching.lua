-- Join-or-create with no name: finds or makes a pooled room, and promises a seat in it.

-- Each try passes over one room whose node has died, or one name that somebody has chosen.
local MATCH_TRIES = 64

local function find_own_room(template, user)
  local name = call('HGET', SEATED .. template, user)
  return name and read_room(name)
end

-- Which guest takes which promise does not matter, so long as each takes one.
local function find_expected_room(template)
  local expected = EXPECTED .. caller .. template
  call('ZREMRANGEBYSCORE', expected, 0, now_ms)
  local promise = call('ZPOPMIN', expected)[1]
  local room = promise and read_room(promise:match(' (.*)'))
  return room and room.node == caller and room
end

local function find_oldest_room(key)
  for _, name in ipairs(call('ZRANGE', key, 0, MATCH_TRIES - 1)) do
    local room = read_room(name)
    if room and is_alive(room.node) then
      return room
    end
  end
  return false
end

local function make_room(template, capacity, claim_ms)
  for _ = 1, MATCH_TRIES do
    local name = template .. '-' .. decimal((call('HGET', NAMED, template) or 0) + 1)
    if call('EXISTS', ROOM .. name) == 0 then
      local room = {name = name, template = template, capacity = capacity}
      local is_claimed, refusal = claim(room, false, claim_ms)
      if is_claimed then
        join_pool(room)
      end
      return is_claimed and room, refusal
    end
    call('HINCRBY', NAMED, template, 1)
  end
  return false, refuse('NAMELESS')
end

local function promise_seat(room, user, promise_ms)
  local end_ms = now_ms + promise_ms
  if user then
    call('ZADD', SEATS .. room.name, end_ms, user)
    call('HSET', SEATED .. room.template, user, room.name)
  else
    local promise = next_epoch()
    call('ZADD', GUESTS .. room.name, end_ms, promise)
    if room.node ~= caller then
      local expected = EXPECTED .. room.node .. room.template
      call('ZADD', expected, end_ms, promise .. ' ' .. room.name)
      call('PEXPIRE', expected, promise_ms)
    end
  end
  count_seats(room, now_ms)
end

function operations.match(template, capacity, user, needs_seat, only_finds, claim_ms, promise_ms)
  user, needs_seat = optional(user), needs_seat == '1'
  local room
  if user then
    room = find_own_room(template, user)
  elseif needs_seat then
    room = find_expected_room(template)
  end
  if room then
    return {0, describe_room(room)}
  end

  room = find_oldest_room((needs_seat and VACANT or POOL) .. template)
  local is_new, refusal = not room and only_finds ~= '1', nil
  if is_new then
    room, refusal = make_room(template, capacity, claim_ms)
  end
  if room and needs_seat and room.capacity ~= '0' then
    promise_seat(room, user, promise_ms)
  end
  return refusal or {is_new and 1 or 0, describe_room(room)}
end
