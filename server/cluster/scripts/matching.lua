-- Join-or-create with no name: finds or makes a pooled room, and promises a seat in it.

-- Each try passes over one room whose node has died, or one name that somebody has chosen.
local MATCH_TRIES = 64

local function find_own_room(template, user)
  local name = call('HGET', SEATED .. template, user)
  return name and read_room(name)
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

local function make_room(template, capacity, claim_ms, maker)
  for _ = 1, MATCH_TRIES do
    local name = template .. '-' .. decimal((call('HGET', NAMED, template) or 0) + 1)
    if call('EXISTS', ROOM .. name) == 0 then
      local room = {name = name, template = template, capacity = capacity}
      local is_claimed, refusal = claim(room, false, claim_ms, maker)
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
  call('ZADD', SEATS .. room.name, now_ms + promise_ms, user)
  call('HSET', SEATED .. room.template, user, room.name)
  count_seats(room, now_ms)
end

function operations.match(template, capacity, user, needs_seat, only_finds, claim_ms, promise_ms,
  maker)
  go_on_when_full()
  needs_seat = needs_seat == '1'
  local room = find_own_room(template, user)
  if room then
    return {0, describe_room(room)}
  end

  room = find_oldest_room((needs_seat and VACANT or POOL) .. template)
  local is_new, refusal = not room and only_finds ~= '1', nil
  if is_new then
    room, refusal = make_room(template, capacity, claim_ms, optional(maker))
  end
  if room and needs_seat and room.capacity ~= '0' then
    promise_seat(room, user, promise_ms)
  end
  return refusal or {is_new and 1 or 0, describe_room(room)}
end
