-- Stands the bodies that are tagged "piece" up again, once they have fallen and lain still for a while,
-- or when a player sends `rebuild`.
local CHECK_SECONDS, STILL_CHECKS = 2, 4
local FALLEN_BY, STILL_SPEED, CLEARANCE = 0.2, 0.1, 0.9 -- m, m/s, m
local MAX_CLEARED = 500 -- keeps within the budget of instructions
local STILL = {0, 0, 0}

local function place(id, position, rotation)
  if room.body(id) then
    room.set_state{body = id, position = position, rotation = rotation, velocity = STILL, angular_velocity = STILL}
  end
end

-- The bodies tagged "chain" start level, out along -x from a hook 0.5 m from the first. They are left
-- hanging, so that they fell nothing.
local function hang(links)
  local top = links[1].position
  for _, link in ipairs(links) do
    local z, w = link.rotation[3], link.rotation[4]
    local turned_a_quarter = {0, 0, z + w, w - z}
    place(link.id, {top[1] + 0.5, top[2] - 0.5 - (top[1] - link.position[1]), 0}, turned_a_quarter)
  end
end

local function rebuild()
  for _, piece in ipairs(private.pieces) do
    -- What has been thrown may be lying in the way.
    for _, hit in ipairs(room.overlap{shape = {position = piece.position, sphere = {radius = CLEARANCE}}, max_hits = 16}) do
      if hit.body > private.last_id and room.body(hit.body) then room.remove{body = hit.body} end
    end
    place(piece.id, piece.position, piece.rotation)
  end
  if private.chain[1] then hang(private.chain) end
  private.still_checks, private.rebuilt = 0, true
end

local function clear_thrown()
  local ids = room.bodies()
  for i = #ids, math.max(1, #ids - MAX_CLEARED), -1 do
    if room.body(ids[i]).tag == "thrown" then room.remove{body = ids[i]} end
  end
end

-- Whether any piece has fallen, and whether any moves.
local function look()
  local fallen, moving = false, false
  for _, piece in ipairs(private.pieces) do
    local body = room.body(piece.id)
    if body then
      local v = body.velocity
      moving = moving or v[1] * v[1] + v[2] * v[2] + v[3] * v[3] > STILL_SPEED * STILL_SPEED
      fallen = fallen or body.position[2] < piece.position[2] - FALLEN_BY
    end
  end
  return fallen, moving
end

function on_start()
  private.pieces, private.chain, private.still_checks = {}, {}, 0
  for _, id in ipairs(room.bodies()) do
    local body = room.body(id)
    local list = body.tag == "piece" and private.pieces or body.tag == "chain" and private.chain
    if list then table.insert(list, {id = id, position = body.position, rotation = body.rotation}) end
    private.last_id = id
  end
  room.set_alarm("check", CHECK_SECONDS)
end

-- A player who has the room to themselves should not have to wait.
function on_join()
  if #room.players() == 1 and (look() or not private.rebuilt) then rebuild() end
end

function on_message(_, kind)
  if kind ~= "rebuild" then return false, "send rebuild" end
  clear_thrown()
  rebuild()
end

function on_alarm()
  local fallen, moving = look()
  private.still_checks = fallen and not moving and private.still_checks + 1 or 0
  if private.still_checks > STILL_CHECKS then rebuild() end
  room.set_alarm("check", CHECK_SECONDS)
end
