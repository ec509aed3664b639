// Which member fills each field of each response. Most share their field's name.
#include "server/api/responses.h"

#include "server/api/level_store.h"
#include "server/api/writer.h"

namespace deadeye::api {

// clang-format off
#define MESSAGE(Struct, message, ...)                                                            \
  template <>                                                                                    \
  const Bindings<void(Writer&, uint32_t, const Struct&)>& WritersOf() {                          \
    static const Bindings<void(Writer&, uint32_t, const Struct&)> writers(#message, {__VA_ARGS__}); \
    return writers;                                                                              \
  }
#define FROM(name, value) \
  {#name, [](Writer& out, uint32_t number, const auto& from) -> void { out.Write(number, value); }}
#define FIELD(name) FROM(name, from.name)
#define UNSET(name) {#name, nullptr}

MESSAGE(Physics, Physics,
        FIELD(engine), FIELD(gravity), FIELD(linear_damping), FIELD(time_step), FIELD(substeps),
        FIELD(speed_cap))
MESSAGE(Ending, Ending, FIELD(reason), FIELD(time), FIELD(position), FIELD(velocity))
MESSAGE(Contact, Contact,
        FIELD(obstacle_name), FIELD(obstacle_index), FIELD(time), FIELD(point), FIELD(normal),
        FIELD(position), FIELD(velocity), FIELD(rebound_velocity))
MESSAGE(Solution, Solution,
        FIELD(launch_position), FIELD(launch_velocity), FIELD(aim_direction), FIELD(yaw_degrees),
        FIELD(pitch_degrees), FIELD(flight_time), FIELD(impact_position), FIELD(impact_velocity),
        FIELD(apex_height), FIELD(gravity), FIELD(miss_distance), FIELD(launch_time),
        FIELD(angle_degrees), FIELD(launch_speed), FIELD(speed_change), FIELD(iterations),
        FIELD(ending), FIELD(mount_yaw_degrees), FIELD(mount_pitch_degrees))
MESSAGE(FiringWindow, FiringWindow, FIELD(opens), FIELD(closes), FIELD(best))
MESSAGE(RejectedShot, RejectedShot, FIELD(solution), FIELD(reason), FIELD(contact))
MESSAGE(ScatteredShot, ScatteredShot,
        FIELD(outcome), FIELD(solution), FIELD(aim_point), FIELD(target_distance))
MESSAGE(HoldReason, HoldReason,
        FIELD(reason), FIELD(value), FIELD(threshold), FIELD(wait_time), FIELD(point),
        FIELD(obstacle_name))
MESSAGE(Advice, Advice, FIELD(verdict), FIELD(reasons), FIELD(wait_time), FIELD(goal_shot))
MESSAGE(FiringSolutionResult, ComputeFiringSolutionResponse,
        FIELD(outcome), FIELD(solutions), FIELD(nearest), FIELD(required_speed),
        FIELD(rejected_shots), FIELD(scattered_shots), FIELD(physics), FIELD(warnings))
MESSAGE(AimResult, ComputeInterceptResponse,
        FIELD(outcome), FIELD(solutions), FIELD(nearest), FIELD(required_speed),
        FIELD(rejected_shots), FIELD(scattered_shots), FIELD(physics), FIELD(warnings),
        FIELD(advice), FIELD(firing_windows))

MESSAGE(Reach, Reach,
        FIELD(bearing_degrees), FIELD(least_reach), FIELD(greatest_reach), FIELD(nearest_point),
        FIELD(farthest_point))
MESSAGE(RangeResult, ComputeRangeResponse,
        FIELD(outcome), FIELD(range), FIELD(pitch_degrees), FIELD(flight_time),
        FIELD(landing_position), FIELD(danger_zone), FIELD(physics), FIELD(warnings))

MESSAGE(VolleyResult, ComputeVolleyResponse,
        FIELD(outcomes), FIELD(launch_velocities), FIELD(flight_times), FIELD(gravities),
        FIELD(launch_positions), FIELD(launch_times), FIELD(aim_directions),
        FIELD(impact_positions), FIELD(speed_changes), FIELD(target_distances),
        FIELD(end_positions), FIELD(row_errors), FIELD(physics), FIELD(warnings),
        FIELD(obstacle_indices), FIELD(mount_angles))

MESSAGE(TrajectoryPoint, TrajectoryPoint, FIELD(time), FIELD(position), FIELD(velocity))
MESSAGE(TrajectoryResult, ComputeTrajectoryResponse,
        FIELD(points), FIELD(apex), FIELD(landing), FIELD(landing_tick), FIELD(contacts),
        FIELD(ending), FIELD(physics), FIELD(warnings))

MESSAGE(Throw, Throw, FIELD(solution), FIELD(contacts), FIELD(distance), FIELD(success_share))
MESSAGE(ThrowResult, ComputeThrowResponse,
        FIELD(outcome), FIELD(throws), FIELD(nearest), FIELD(physics), FIELD(warnings))

MESSAGE(BodyResult, BodyResult,
        FIELD(name), FIELD(hit_chance), FIELD(expected_damage), FIELD(part), FIELD(part_index),
        FIELD(position), FIELD(velocity), FIELD(likely_positions))
MESSAGE(BestShotResult, ComputeBestShotResponse,
        FIELD(outcome), FIELD(solution), FIELD(aim_point), FIELD(hit_chance),
        FIELD(expected_damage), FIELD(ally_damage), FIELD(enemies), FIELD(allies), FIELD(physics),
        FIELD(warnings))

MESSAGE(StepRule, StepRule,
        FIELD(velocity_from_velocity), FIELD(velocity_from_gravity),
        FIELD(position_from_velocity), FIELD(position_from_gravity))
// The only world that is sent is a calibration's.
MESSAGE(World, World,
        FIELD(gravity), FIELD(engine), FIELD(time_step), FIELD(step_rule), FIELD(first_step_rule),
        UNSET(up), UNSET(forward), UNSET(wind), UNSET(substeps), UNSET(obstacles), UNSET(view),
        UNSET(speed_cap), UNSET(level_id), UNSET(ignore), UNSET(air_layers))
MESSAGE(PresetFit, PresetFit,
        FIELD(engine), FIELD(linear_damping), FIELD(substeps), FIELD(max_error))
MESSAGE(CalibrationResponse, CalibrateEngineResponse,
        FIELD(outcome), FIELD(message), FIELD(world), FIELD(presets), FIELD(max_error),
        UNSET(warnings))

MESSAGE(ServerInfo::Limit, GetServerInfoResponse.LimitsEntry, FIELD(key), FIELD(value))
MESSAGE(ServerInfo, GetServerInfoResponse,
        FIELD(version), FIELD(simd_target), FIELD(limits), FIELD(engines))

MESSAGE(LevelStore::Stored, PutLevelResponse, FIELD(level_id), FIELD(warnings))

MESSAGE(absl::Status, Error, FROM(code, from.code()), FROM(message, std::string(from.message())))
MESSAGE(TickEnd, StreamBatchesResponse,
        UNSET(answers), FIELD(tick_id),
        FROM(error, from.error.ok() ? std::nullopt : std::optional(from.error)))
// clang-format on

namespace {

constexpr const char* KindOf(const RangeResult* /*unused*/) { return "range"; }
constexpr const char* KindOf(const FiringSolutionResult* /*unused*/) { return "firing_solution"; }
constexpr const char* KindOf(const AimResult* /*unused*/) { return "intercept"; }
constexpr const char* KindOf(const VolleyResult* /*unused*/) { return "volley"; }
constexpr const char* KindOf(const TrajectoryResult* /*unused*/) { return "trajectory"; }
constexpr const char* KindOf(const ThrowResult* /*unused*/) { return "throw"; }
constexpr const char* KindOf(const BestShotResult* /*unused*/) { return "best_shot"; }
constexpr const char* KindOf(const absl::Status* /*unused*/) { return "error"; }

}  // namespace

template <typename Response>
absl::Status WriteResponse(const Response& response, WireWriter& wire) {
  const size_t start = wire.size();
  Writer out(wire);
  out.WriteFields(response);
  if (out.finite()) return absl::OkStatus();
  wire.Truncate(start);
  return absl::InternalError("response: a number came out infinite or NaN; this is Deadeye's bug");
}

template <typename Result>
absl::Status WriteAnswer(const Result& result, WireWriter& wire) {
  // A tick's `answers` have the same number as a batch's.
  static const int answers = FieldNamed(ResponseType(Rpc::kComputeBatch), "answers").number();
  static const int kind = FieldNamed(MessageNamed("Answer"), KindOf(&result)).number();
  const size_t start = wire.size();
  const size_t answer = wire.Open(answers);
  const size_t response = wire.Open(kind);
  absl::Status status = WriteResponse(result, wire);
  wire.Close(response);
  wire.Close(answer);
  if (!status.ok()) wire.Truncate(start);
  return status;
}

template absl::Status WriteResponse(const RangeResult&, WireWriter&);
template absl::Status WriteResponse(const FiringSolutionResult&, WireWriter&);
template absl::Status WriteResponse(const AimResult&, WireWriter&);
template absl::Status WriteResponse(const VolleyResult&, WireWriter&);
template absl::Status WriteResponse(const TrajectoryResult&, WireWriter&);
template absl::Status WriteResponse(const ThrowResult&, WireWriter&);
template absl::Status WriteResponse(const BestShotResult&, WireWriter&);
template absl::Status WriteResponse(const CalibrationResponse&, WireWriter&);
template absl::Status WriteResponse(const ServerInfo&, WireWriter&);
template absl::Status WriteResponse(const LevelStore::Stored&, WireWriter&);
template absl::Status WriteResponse(const TickEnd&, WireWriter&);

template absl::Status WriteAnswer(const RangeResult&, WireWriter&);
template absl::Status WriteAnswer(const FiringSolutionResult&, WireWriter&);
template absl::Status WriteAnswer(const AimResult&, WireWriter&);
template absl::Status WriteAnswer(const VolleyResult&, WireWriter&);
template absl::Status WriteAnswer(const TrajectoryResult&, WireWriter&);
template absl::Status WriteAnswer(const ThrowResult&, WireWriter&);
template absl::Status WriteAnswer(const BestShotResult&, WireWriter&);
template absl::Status WriteAnswer(const absl::Status&, WireWriter&);

}  // namespace deadeye::api
