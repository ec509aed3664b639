-- Fires at a runner, and at one that turns back once the shot is planned. Prints how each ended.
minetest.register_entity("range:runner", { initial_properties = { static_save = false } })

local function shoot_at(name, start, velocity, next)
	local runner = minetest.add_entity(start, "range:runner")
	runner:set_velocity(velocity)
	deadeye_turret.fire(vector.new(2, 4, 2), runner, function(ending)
		print(name .. ": " .. ending)
		runner:remove()
		next()
	end)
	return runner
end

local function play()
	shoot_at("runner", vector.new(35, 4, 8), vector.new(-1, 0, 5), function()
		local dodger = shoot_at("dodger", vector.new(35, 4, 24), vector.new(0, 0, 5), minetest.request_shutdown)
		minetest.after(0.3, dodger.set_velocity, dodger, vector.new(0, 0, -5))
	end)
end

-- With no player near, objects move only in blocks that are forced to stay loaded.
minetest.after(0, function()
	minetest.emerge_area(vector.zero(), vector.new(63, 15, 47), function(block, _, remaining)
		minetest.forceload_block(block * 16, true)
		if remaining == 0 then
			minetest.after(1, play)
		end
	end)
end)
