// Which member takes each field of each request. Most share their field's name.
#include "server/api/requests.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "server/api/reader.h"

namespace deadeye::api {

template <>
inline constexpr bool kHasUnspecified<Engine> = true;
template <>
inline constexpr bool kHasUnspecified<View> = true;
template <>
inline constexpr bool kHasUnspecified<BounceRule> = true;

template <>
StepRule Blank() {
  return {.velocity_from_velocity = 0};
}

namespace {

// A shape starts with no rotation, but one that is given starts from zeros, as every message does.
// An x of -0 marks a given {w: 1}, with which a further occurrence of the field must merge.
bool ReadRotation(Reader& in, Quaternion& to) {
  const auto unset = [&] {
    return to.x == 0 && !std::signbit(to.x) && to.y == 0 && to.z == 0 && to.w == 1;
  };
  if (unset()) to.w = 0;
  const bool read = in.Read(to);
  if (unset()) to.x = -0.0;
  return read;
}

}  // namespace

// clang-format off
#define MESSAGE(Struct, message, ...)                                             \
  template <>                                                                     \
  const Bindings<bool(Reader&, Struct&)>& ReadersOf() { /* NOLINT(*-parentheses) */ \
    static const Bindings<bool(Reader&, Struct&)> readers(#message, {__VA_ARGS__}); /* NOLINT(*-parentheses) */ \
    return readers;                                                               \
  }
#define READ(name, ...) {#name, [](Reader& in, auto& to) -> bool { return __VA_ARGS__; }}
#define INTO(name, ...) READ(name, in.Read(__VA_ARGS__))
#define FIELD(name) INTO(name, to.name)
#define LIST(name, limit) INTO(name, to.name, &Limits::limit)
#define REQUIRED(name) READ(name, to.has_##name = in.Read(to.name))
#define COLUMN(name, width) READ(name, in.Read(to.name, to.storage.name, width))
#define INTEGERS(name) READ(name, in.Read(to.storage.name, &Limits::max_volley_shots) && (to.name = to.storage.name, true))
#define KIND(name, Request) READ(name, in.Read(Choose<Request>(to)) || in.EndPath())

MESSAGE(Vec3, Vec3, FIELD(x), FIELD(y), FIELD(z))
MESSAGE(Quaternion, Quaternion, FIELD(x), FIELD(y), FIELD(z), FIELD(w))
MESSAGE(Box, Box, FIELD(center), FIELD(half_extents), READ(rotation, ReadRotation(in, to.rotation)))
MESSAGE(Sphere, Sphere, FIELD(center), FIELD(radius))
MESSAGE(Capsule, Capsule, FIELD(start), FIELD(end), FIELD(radius))
MESSAGE(Plane, Plane, FIELD(point), FIELD(normal))
MESSAGE(HeightField, HeightField, FIELD(origin), FIELD(cell_size), FIELD(columns), FIELD(heights))
MESSAGE(Mesh, Mesh, FIELD(vertices), FIELD(indices))
MESSAGE(Convex, Convex, FIELD(points))
MESSAGE(Obstacle, Obstacle,
        FIELD(name),
        INTO(box, Choose<Box>(to.shape)),
        INTO(sphere, Choose<Sphere>(to.shape)),
        INTO(capsule, Choose<Capsule>(to.shape)),
        INTO(plane, Choose<Plane>(to.shape)),
        INTO(height_field, Choose<HeightField>(to.shape)),
        INTO(mesh, Choose<Mesh>(to.shape)),
        INTO(convex, Choose<Convex>(to.shape)),
        FIELD(position), READ(rotation, ReadRotation(in, to.rotation)), FIELD(scale),
        FIELD(velocity))
MESSAGE(HeightPatch, HeightPatch,
        FIELD(obstacle_name), FIELD(row), FIELD(column), FIELD(columns), FIELD(heights))
MESSAGE(Ring, Ring, FIELD(points))
MESSAGE(Polygon, Polygon, FIELD(outline), FIELD(holes))

MESSAGE(StepRule, StepRule,
        FIELD(velocity_from_velocity), FIELD(velocity_from_gravity),
        FIELD(position_from_velocity), FIELD(position_from_gravity))
MESSAGE(AirLayer, AirLayer, FIELD(height), FIELD(density))
MESSAGE(WorldRequest, World,
        FIELD(gravity), FIELD(up), FIELD(forward), FIELD(wind), FIELD(engine), FIELD(time_step),
        FIELD(substeps), LIST(obstacles, max_obstacles), FIELD(view), FIELD(speed_cap),
        FIELD(step_rule), FIELD(first_step_rule), FIELD(level_id), LIST(ignore, max_obstacles),
        LIST(air_layers, max_waypoints))

MESSAGE(LateralLaunch, LateralLaunch,
        FIELD(speed),
        READ(apex_height, to.midflight_height.reset(), in.Read(to.apex_height)),
        READ(midflight_height, to.apex_height.reset(), in.Read(to.midflight_height)))
MESSAGE(LeastSpeed, LeastSpeed)
MESSAGE(SpeedRange, SpeedRange, FIELD(min_speed), FIELD(max_speed), FIELD(preference))
MESSAGE(HeightRule, HeightRule, FIELD(full_height_distance), FIELD(above_higher_end))
MESSAGE(Bounce, Bounce,
        FIELD(restitution), FIELD(friction), FIELD(rolling_resistance), FIELD(fuse_time),
        FIELD(inertia_factor), FIELD(tangent_retention), FIELD(stop_speed),
        FIELD(floor_slope_degrees), FIELD(lift), FIELD(rule))
MESSAGE(Phase, Phase, FIELD(duration), FIELD(thrust), FIELD(along_velocity), FIELD(gravity_scale))
MESSAGE(Projectile, Projectile,
        INTO(speed, Choose<FixedSpeed>(to.launch).speed),
        INTO(lateral, Choose<LateralLaunch>(to.launch)),
        INTO(flight_time, Choose<FixedFlightTime>(to.launch).flight_time),
        INTO(pitch_degrees, Choose<FixedPitch>(to.launch).pitch_degrees),
        INTO(apex_height, Choose<FixedApex>(to.launch).apex_height),
        INTO(impact_pitch_degrees, Choose<FixedImpactPitch>(to.launch).pitch_degrees),
        INTO(least_speed, Choose<LeastSpeed>(to.launch)),
        INTO(speed_range, Choose<SpeedRange>(to.launch)),
        FIELD(linear_damping), FIELD(quadratic_drag), FIELD(gravity_scale), FIELD(radius),
        FIELD(max_flight_time), FIELD(acceleration), FIELD(height_rule), FIELD(spin), FIELD(magnus),
        FIELD(whole_ticks), FIELD(bounce), LIST(phases, max_waypoints), FIELD(top_speed))

MESSAGE(HandOffset, HandOffset, FIELD(forward), FIELD(up), FIELD(side))
MESSAGE(YawLimits, YawLimits, FIELD(center_degrees), FIELD(half_width_degrees))
MESSAGE(Turret, Turret, FIELD(aim_direction), FIELD(yaw_rate_degrees), FIELD(pitch_rate_degrees))
MESSAGE(Shooter, Shooter,
        FIELD(position), FIELD(velocity), FIELD(velocity_inheritance), FIELD(launch_delay),
        FIELD(barrel_length), FIELD(min_pitch_degrees), FIELD(max_pitch_degrees), FIELD(max_speed),
        FIELD(facing), FIELD(hand_offset), FIELD(yaw_limits), FIELD(turret),
        LIST(ignore, max_obstacles), FIELD(angular_velocity), FIELD(acceleration),
        INTO(orientation, to.orientation ? *to.orientation : to.orientation.emplace(Quaternion{.w = 0})))

MESSAGE(WaypointPath, Path, LIST(waypoints, max_waypoints), FIELD(speed))
MESSAGE(TimedPosition, TimedPosition, FIELD(time), FIELD(position))
MESSAGE(Target, Target,
        FIELD(position), FIELD(velocity), FIELD(acceleration), FIELD(radius), FIELD(path),
        FIELD(max_speed), FIELD(braking), FIELD(floor_height), FIELD(turn_rate_degrees),
        LIST(samples, max_waypoints))

MESSAGE(Part, Part,
        FIELD(name),
        INTO(sphere, Choose<Sphere>(to.shape)),
        INTO(capsule, Choose<Capsule>(to.shape)),
        INTO(box, Choose<Box>(to.shape)),
        FIELD(value))
MESSAGE(Future, Future, FIELD(weight), FIELD(target))
MESSAGE(Strafe, Strafe, FIELD(speed), FIELD(min_turn_time), FIELD(max_turn_time), FIELD(axis))
MESSAGE(Body, Body,
        FIELD(name), FIELD(target), FIELD(parts), FIELD(futures), FIELD(strafe),
        LIST(observations, max_observations), FIELD(observation_noise), FIELD(collides))
MESSAGE(Blast, Blast, FIELD(radius), FIELD(damage), FIELD(edge_damage))

MESSAGE(Iteration, Iteration, FIELD(max_iterations), FIELD(tolerance))
MESSAGE(Scatter, Scatter,
        FIELD(count), FIELD(radius), FIELD(distribution), FIELD(plane), FIELD(seed),
        FIELD(lead_share), FIELD(cone_degrees))
MESSAGE(Dodge, Dodge, FIELD(acceleration), FIELD(speed), FIELD(reaction_time))
MESSAGE(AdviceOptions, AdviceOptions,
        FIELD(speed_tolerance), FIELD(turn_tolerance_degrees), FIELD(walkable_area),
        LIST(allies, max_obstacles), FIELD(dodge), FIELD(blast_radius))
MESSAGE(Trigger, Trigger, FIELD(aim_direction), FIELD(max_wait))
MESSAGE(VolleyOutputs, VolleyOutputs,
        FIELD(launch_positions), FIELD(launch_times), FIELD(aim_directions),
        FIELD(impact_positions), FIELD(obstacle_indices), FIELD(mount_angles))
MESSAGE(TestShot, TestShot, FIELD(launch_velocity), FIELD(positions))

MESSAGE(RangeRequest, ComputeRangeRequest,
        FIELD(world), REQUIRED(projectile), FIELD(height), FIELD(pitch_degrees), FIELD(yaw_degrees),
        FIELD(shooter), FIELD(danger_zone_bearings))
MESSAGE(FiringSolutionRequest, ComputeFiringSolutionRequest,
        FIELD(world), REQUIRED(projectile), FIELD(shooter), FIELD(target_position),
        FIELD(target_radius), FIELD(method), FIELD(iteration), FIELD(scatter))
MESSAGE(InterceptRequest, ComputeInterceptRequest,
        FIELD(world), REQUIRED(projectile), FIELD(shooter), REQUIRED(target), FIELD(method),
        FIELD(iteration), FIELD(scatter), FIELD(advice), FIELD(trigger))
MESSAGE(VolleyRequest, ComputeVolleyRequest,
        FIELD(world), REQUIRED(projectile), FIELD(shooter), FIELD(arc), FIELD(scatter),
        FIELD(outputs), COLUMN(shooter_positions, 3), COLUMN(target_positions, 3),
        COLUMN(target_velocities, 3), COLUMN(target_accelerations, 3), COLUMN(speeds, 1),
        COLUMN(shooter_velocities, 3), COLUMN(shooter_facings, 3), COLUMN(shooter_aims, 3),
        COLUMN(launch_delays, 1), COLUMN(shooter_orientations, 4),
        COLUMN(shooter_angular_velocities, 3), LIST(paths, max_volley_shots),
        INTEGERS(path_indices), COLUMN(path_distances, 1), COLUMN(path_speeds, 1),
        INTEGERS(row_ids), INTEGERS(shooter_obstacles), INTEGERS(target_obstacles))
MESSAGE(TrajectoryRequest, ComputeTrajectoryRequest,
        FIELD(world), FIELD(projectile), FIELD(launch_position), FIELD(launch_velocity),
        FIELD(landing_height), LIST(times, max_trajectory_points), FIELD(interval),
        LIST(ignore, max_obstacles), FIELD(aim_direction))
MESSAGE(ThrowRequest, ComputeThrowRequest,
        FIELD(world), REQUIRED(projectile), FIELD(shooter), REQUIRED(target), FIELD(arrival),
        FIELD(radius), FIELD(min_bounces), FIELD(max_bounces), FIELD(aim_error_degrees),
        FIELD(max_throws))
MESSAGE(BestShotRequest, ComputeBestShotRequest,
        FIELD(world), REQUIRED(projectile), FIELD(shooter), LIST(enemies, max_bodies),
        LIST(allies, max_bodies), FIELD(blast), FIELD(aim_error_degrees), FIELD(seed))
MESSAGE(CalibrationRequest, CalibrateEngineRequest,
        FIELD(time_step), REQUIRED(gravity), FIELD(shots))
MESSAGE(ServerInfoRequest, GetServerInfoRequest)
MESSAGE(LevelRequest, PutLevelRequest,
        FIELD(world), FIELD(continues), LIST(height_patches, max_request_messages))

MESSAGE(Query, Query,
        KIND(range, RangeRequest), KIND(firing_solution, FiringSolutionRequest),
        KIND(intercept, InterceptRequest), KIND(volley, VolleyRequest),
        KIND(trajectory, TrajectoryRequest), KIND(throw, ThrowRequest),
        KIND(best_shot, BestShotRequest))
MESSAGE(BatchRequest, ComputeBatchRequest,
        FIELD(world), LIST(queries, max_batch_queries), FIELD(time_budget_seconds))
MESSAGE(TickRequest, StreamBatchesRequest,
        FIELD(world), LIST(queries, max_batch_queries), FIELD(tick_id), FIELD(time_budget_seconds))
// clang-format on

namespace {

// What the core cannot check: it takes a field that is left out for one that holds zeros.
template <typename Request>
absl::Status CheckRequired(const Request& request) {
  if constexpr (std::is_same_v<Request, VolleyRequest>) {
    if (!request.has_projectile && request.speeds.empty() &&
        !(request.target_positions.empty() && request.path_indices.empty())) {
      return BadInput("projectile", "is missing; it is required unless there are speeds");
    }
  } else if constexpr (requires { request.has_projectile; }) {
    if (!request.has_projectile) return BadInput("projectile", "is missing; it is required");
  }
  if constexpr (requires { request.has_target; }) {
    if (!request.has_target) return BadInput("target", "is missing; it is required");
  }
  if constexpr (requires { request.time_budget_seconds; }) {
    if (const double time = request.time_budget_seconds.value_or(0);
        time < 0 || !std::isfinite(time)) {
      return BadInput("time_budget_seconds",
                      absl::StrCat("is ", time, "; must be finite, and 0 or more"));
    }
  }
  if constexpr (requires { request.has_gravity; }) {
    if (!request.has_gravity) return BadInput("gravity", "is missing; it is required");
  }
  return absl::OkStatus();
}

}  // namespace

template <typename Request>
absl::Status ReadRequest(std::string_view wire, const Limits& limits, Request& request) {
  Reader in(limits);
  return in.ReadFields(wire, request) ? CheckRequired(request) : in.status();
}

template absl::Status ReadRequest(std::string_view, const Limits&, RangeRequest&);
template absl::Status ReadRequest(std::string_view, const Limits&, FiringSolutionRequest&);
template absl::Status ReadRequest(std::string_view, const Limits&, InterceptRequest&);
template absl::Status ReadRequest(std::string_view, const Limits&, VolleyRequest&);
template absl::Status ReadRequest(std::string_view, const Limits&, TrajectoryRequest&);
template absl::Status ReadRequest(std::string_view, const Limits&, ThrowRequest&);
template absl::Status ReadRequest(std::string_view, const Limits&, BestShotRequest&);
template absl::Status ReadRequest(std::string_view, const Limits&, CalibrationRequest&);
template absl::Status ReadRequest(std::string_view, const Limits&, ServerInfoRequest&);
template absl::Status ReadRequest(std::string_view, const Limits&, BatchRequest&);
template absl::Status ReadRequest(std::string_view, const Limits&, TickRequest&);

absl::Status ReadQuery(std::string_view wire, size_t index, const Limits& limits, Query& query) {
  Reader in(limits);
  if (in.ReadFields(wire, query)) {
    if (!std::holds_alternative<std::monostate>(query)) {
      return std::visit([](const auto& request) { return CheckRequired(request); }, query);
    }
    in.Refuse(
        "is empty; must hold range, firing_solution, intercept, volley, trajectory, throw or "
        "best_shot");
  }
  in.At(index);
  in.Within("queries");
  return in.status();
}

absl::Status ReadLevelPart(std::string_view wire, const Limits& limits, int64_t& room,
                           LevelRequest& request) {
  Reader in(limits, room);
  if (!in.ReadFields(wire, request)) return in.status();
  room = in.room();
  return absl::OkStatus();
}

uint64_t FindTickId(std::string_view wire) {
  const uint32_t number = FieldNamed(RequestType(Rpc::kStreamBatches), "tick_id").number();
  uint64_t tick_id = 0;
  for (WireField item; TakeField(wire, item);) {
    if (item.number == number && item.type == WireType::kVarint) tick_id = item.bits;
  }
  return tick_id;
}

}  // namespace deadeye::api
