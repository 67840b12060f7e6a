-- The ball game: red against blue, first to three. Players steer their bodies and send `kick`.
local GOALS_TO_WIN = 3
local REACH, KICK_SPEED, KICK_LIFT, KICK_PAUSE = 1.8, 14, 2, 0.4 -- m, m/s, m/s, s
local TEAMS = {red = {colour = "#e5484d", side = -1}, blue = {colour = "#3e7bfa", side = 1}}
local SCORER = {red_goal = "blue", blue_goal = "red"}
local STILL = {0, 0, 0}

local function place(body, position)
  if room.body(body) then
    room.set_state{body = body, position = position, velocity = STILL, angular_velocity = STILL}
  end
end

local function starting_place(team)
  return {TEAMS[team].side * (4 + 3 * math.random()), 0.9, 10 * math.random() - 5}
end

local function kick_off()
  private.scored = nil
  place("ball", {0, 0.5, 0})
  for user, player in pairs(private.players) do
    place(player.body, starting_place(public.teams[user]))
  end
end

local function new_match()
  public.match = (public.match or 0) + 1
  public.score, public.winner = {red = 0, blue = 0}, nil
  kick_off()
end

function on_start()
  public.teams, private.players = {}, {}
  new_match()
end

function on_join(user)
  local sizes = {red = 0, blue = 0}
  for _, team in pairs(public.teams) do sizes[team] = sizes[team] + 1 end
  local team = sizes.red <= sizes.blue and "red" or "blue"
  public.teams[user] = team
  private.players[user] = {next_kick = 0, body = room.spawn{
    name = #user < 100 and "player:" .. user or nil, owner = user, colour = TEAMS[team].colour,
    position = starting_place(team), mass = 70, character = {max_speed = 7, jump_speed = 4},
    shapes = {{capsule = {radius = 0.4, half_height = 0.5}}},
  }}
end

function on_leave(user)
  local body = private.players[user].body
  if room.body(body) then room.remove{body = body} end
  public.teams[user], private.players[user] = nil, nil
end

-- `aim` is whatever the player sent: {x, y, z}, or else the kick goes straight through the ball.
function on_message(user, kind, aim)
  if kind ~= "kick" then return false, "the only message is kick" end
  local player = private.players[user]
  local kicker, ball = room.body(player.body), room.body("ball")
  if not kicker or not ball or room.tick() < player.next_kick then return end
  local from, to = kicker.position, ball.position
  local x, y, z = to[1] - from[1], to[2] - from[2], to[3] - from[3]
  if x * x + y * y + z * z > REACH * REACH then return end
  aim = type(aim) == "table" and aim.direction or aim
  if type(aim) == "table" and type(aim[1]) == "number" and type(aim[3]) == "number" then
    x, z = aim[1], aim[3]
  end
  local angle = math.atan(z, x) + 0.2 * (math.random() - 0.5)
  room.set_state{body = "ball", velocity = {
    KICK_SPEED * math.cos(angle), KICK_LIFT, KICK_SPEED * math.sin(angle)}}
  player.next_kick = room.tick() + KICK_PAUSE * room.tick_rate
end

function on_sensor(sensor, visitor)
  if sensor.name == "outside" then
    if visitor.name == "ball" or visitor.character then place(visitor.id, {0, 3, 0}) end
    return
  end
  local team = SCORER[sensor.name]
  if not team or visitor.name ~= "ball" or private.scored then return end
  private.scored = true
  public.score[team] = public.score[team] + 1
  room.broadcast("goal", {team = team})
  if public.score[team] < GOALS_TO_WIN then return room.set_alarm("kick_off", 1) end
  public.winner = team
  room.broadcast("won", {team = team})
  room.set_alarm("new_match", 5)
end

function on_alarm(name)
  if name == "new_match" then new_match() else kick_off() end
end
