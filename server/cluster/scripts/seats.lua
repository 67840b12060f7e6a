-- Counts the seats of pooled rooms: those that their nodes report, and those just promised.

-- Users come joined in one string, each as so many hexadecimal digits.
local USER_DIGITS = 16

local function forget_user(room, user)
  call('ZREM', SEATS .. room.name, user)
  if call('HGET', SEATED .. room.template, user) == room.name then
    call('HDEL', SEATED .. room.template, user)
  end
end

local function first_promise_ms(key)
  local first = call('ZRANGEBYSCORE', key, 0, '(inf', 'WITHSCORES', 'LIMIT', 0, 1)
  return tonumber(first[2]) or math.huge
end

-- Drops the promises that end by `until_ms`, and notes whether a seat is free.
local function count_seats(room, until_ms)
  local seats = SEATS .. room.name
  for _, user in ipairs(call('ZRANGEBYSCORE', seats, 0, until_ms)) do
    forget_user(room, user)
  end

  local capacity = tonumber(room.capacity)
  if capacity == 0 or call('ZCARD', seats) < capacity then
    call('ZADD', VACANT .. room.template, room.epoch, room.name)
  else
    call('ZREM', VACANT .. room.template, room.name)
  end
  local due_ms = first_promise_ms(seats)
  if due_ms < math.huge then
    call('ZADD', PROMISES, due_ms, room.name)
  else
    call('ZREM', PROMISES, room.name)
  end
end

local function set_seats(room, users)
  local seats, is_seated, count = SEATS .. room.name, {}, #users / USER_DIGITS
  for i = 1, #users, USER_DIGITS do
    local user = users:sub(i, i + USER_DIGITS - 1)
    is_seated[user] = true
    if call('ZADD', seats, 'inf', user) == 1 then
      call('HSET', SEATED .. room.template, user, room.name)
    end
  end
  for _, user in ipairs(call('ZRANGEBYSCORE', seats, 'inf', 'inf')) do
    if not is_seated[user] then
      forget_user(room, user)
    end
  end
  -- A full room can keep no promise, and whoever has one must be matched anew.
  count_seats(room, count >= tonumber(room.capacity) and '(inf' or now_ms)
end

local function join_pool(room)
  call('ZADD', POOL .. room.template, room.epoch, room.name)
  count_seats(room, now_ms)
  -- After Redis has lost the counter, this keeps a name from being given out again.
  local number = tonumber(room.name:match('%-(%d+)$') or 0)
  if number > tonumber(call('HGET', NAMED, room.template) or 0) then
    call('HSET', NAMED, room.template, decimal(number))
  end
end

local function leave_pool(room)
  for _, user in ipairs(call('ZRANGE', SEATS .. room.name, 0, -1)) do
    forget_user(room, user)
  end
  call('ZREM', POOL .. room.template, room.name)
  call('ZREM', VACANT .. room.template, room.name)
  call('ZREM', PROMISES, room.name)
end
