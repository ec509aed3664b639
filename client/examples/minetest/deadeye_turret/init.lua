-- deadeye_turret.fire(muzzle, object, on_end) shoots a shell at a moving object. `on_end` gets "hit",
-- "miss", or why there was no shot.
local http = assert(minetest.request_http_api(), "add deadeye_turret to secure.http_mods")
local URL = minetest.settings:get("deadeye_url") or "http://127.0.0.1:8080"

local SPEED = 30
local GRAVITY = vector.new(0, -9.81, 0)
local HIT_RADIUS = 0.5
-- The answer takes some server steps, so the shot is planned for this much later.
local DELAY = 0.5

local now = 0
local step = tonumber(minetest.settings:get("dedicated_server_step"))
local shots = {}

minetest.register_entity("deadeye_turret:shell", {
	initial_properties = { physical = true, collide_with_objects = false, static_save = false },
})

local function ask(shot)
	shot.launch_time = now + DELAY
	local request = {
		world = { gravity = GRAVITY, engine = "ENGINE_SEMI_IMPLICIT_EULER", time_step = step },
		projectile = { speed = SPEED },
		shooter = { position = shot.muzzle, launch_delay = DELAY },
		target = { position = shot.target:get_pos(), velocity = shot.target:get_velocity() },
	}
	http.fetch({
		url = URL .. "/v1/ComputeIntercept",
		method = "POST",
		extra_headers = { "Content-Type: application/json" },
		data = minetest.write_json(request),
		timeout = 2,
	}, function(reply)
		shot.answer = reply.succeeded and minetest.parse_json(reply.data) or { message = "no server" }
	end)
end

-- A step seldom falls on the planned moment, so the shell starts as far along as it would be.
local function launch(shot)
	local solution = shot.answer.solutions[1]
	local v = solution.launch_velocity
	local late = now - shot.launch_time
	local velocity = vector.new(v.x or 0, v.y or 0, v.z or 0)
	local start = vector.add(shot.muzzle, (velocity + GRAVITY * ((late + step) / 2)) * late)
	shot.shell = minetest.add_entity(start, "deadeye_turret:shell")
	shot.shell:set_velocity(velocity + GRAVITY * late)
	shot.shell:set_acceleration(GRAVITY)
	shot.gap = start - shot.target:get_pos()
	shot.deadline = now + solution.flight_time + 0.5
end

-- A step's move is longer than the target is wide, so all of it is tested.
local function has_hit(shot)
	local from = shot.gap
	shot.gap = shot.shell:get_pos() - shot.target:get_pos()
	local move = shot.gap - from
	local share = math.min(math.max(-vector.dot(from, move) / vector.dot(move, move), 0), 1)
	return vector.length(from + move * share) <= HIT_RADIUS
end

-- Returns how the shot ended, once it has.
local function advance(shot)
	if not shot.target:get_pos() then
		return "the target is gone"
	elseif not shot.launch_time then
		ask(shot)
	elseif shot.shell then
		if not shot.shell:get_pos() or now > shot.deadline then
			return "miss"
		end
		return has_hit(shot) and "hit"
	elseif shot.answer and shot.answer.outcome ~= "OUTCOME_HIT" then
		return shot.answer.outcome or shot.answer.message
	elseif shot.answer and now >= shot.launch_time then
		launch(shot)
	end
end

-- Objects move after this runs, so here they all stand where they were at `now`.
minetest.register_globalstep(function(dtime)
	for i = #shots, 1, -1 do
		local shot = shots[i]
		local ending = advance(shot)
		if ending then
			table.remove(shots, i)
			if shot.shell then
				shot.shell:remove()
			end
			shot.on_end(ending)
		end
	end
	now = now + dtime
	step = step + (dtime - step) / 8
end)

deadeye_turret = {}

function deadeye_turret.fire(muzzle, target, on_end)
	table.insert(shots, { muzzle = muzzle, target = target, on_end = on_end })
end
