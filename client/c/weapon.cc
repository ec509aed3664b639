// The flat calls: a weapon is read once, and each shot brings only what moves.
#include <algorithm>
#include <cstring>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/c/context.h"
#include "deadeye/core/deadeye.h"
#include "server/api/guard.h"
#include "server/api/json.h"
#include "server/api/level_store.h"
#include "server/api/requests.h"
#include "server/api/schema.h"

struct deadeye_weapon {
  deadeye::Scene scene;
  deadeye::Projectile projectile;
  deadeye::Shooter shooter;
  std::string warnings;
};

namespace deadeye::c {
namespace {

using api::BadInput;

constexpr api::Rpc kWeaponRpc = api::Rpc::kComputeVolley;

static_assert(DEADEYE_OUTCOME_HIT == static_cast<int>(Outcome::kHit) &&
              DEADEYE_OUTCOME_INVALID == static_cast<int>(Outcome::kInvalid));

absl::Status CheckWeaponFields(std::string_view wire) {
  for (api::WireField item; api::TakeField(wire, item);) {
    const std::string_view name =
        api::RequestType(kWeaponRpc).FindFieldByNumber(static_cast<int>(item.number))->name();
    if (name != "world" && name != "projectile" && name != "shooter") {
      return BadInput(name, "is not part of a weapon, which has world, projectile, shooter");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Scene> SceneOf(api::WorldRequest world, api::LevelStore& levels) {
  const std::string level_id = std::move(world.level_id);
  absl::StatusOr<Scene> scene = Scene::Create(std::move(world));
  if (!scene.ok() || level_id.empty()) return scene;
  const absl::StatusOr<Level> level = levels.Find(level_id);
  return level.ok() ? scene->On(*level) : level.status();
}

absl::Status ReadWeapon(const api::Service& service, std::string_view json, deadeye_weapon& to) {
  std::vector<api::JsonWarning> nulls;
  const auto wire = api::RequestFromJson(kWeaponRpc, json, service.limits(), &nulls);
  if (!wire.ok()) return wire.status();
  api::VolleyRequest request;
  absl::Status status = CheckWeaponFields(*wire);
  if (status.ok()) status = api::CheckTotals(kWeaponRpc, *wire, service.limits());
  if (status.ok()) status = api::ReadRequest(*wire, service.limits(), request);
  if (!status.ok()) return status;
  if (!request.has_projectile) return BadInput("projectile", "is missing; it is required");
  constexpr std::string_view kPerShot = "is not part of a weapon; give it with each shot";
  if (request.shooter.position != Vec3{}) return BadInput("shooter.position", kPerShot);
  if (request.shooter.velocity != Vec3{}) return BadInput("shooter.velocity", kPerShot);
  if (request.world) {
    absl::StatusOr<Scene> scene = SceneOf(*std::move(request.world), service.levels());
    if (!scene.ok()) return scene.status();
    to.scene = *std::move(scene);
  }

  // One row checks all that rows share. Its shooter moves, as a later one may.
  const std::vector<double> along_x{1, 0, 0};
  request.target_positions = along_x;
  if (request.shooter.velocity_inheritance != 0) request.shooter_velocities = along_x;
  absl::StatusOr<VolleyResult> trial = ComputeVolley(to.scene, request);
  if (!trial.ok()) return trial.status();
  for (api::JsonWarning& warning : nulls) trial->warnings.push_back(std::move(warning.text));
  to.warnings = absl::StrJoin(trial->warnings, "\n");
  to.projectile = std::move(request.projectile);
  to.shooter = std::move(request.shooter);
  return absl::OkStatus();
}

// A struct from a later header is longer, which is harmless until it sets what is new.
template <typename Struct>
absl::Status CheckStruct(const char* name, const Struct* given, bool is_read = true) {
  if (given == nullptr) return IsNull(name);
  if (given->size == sizeof(Struct)) return absl::OkStatus();
  constexpr size_t kLongest = 4096;  // Beyond it, `size` was surely never set.
  if (given->size < sizeof(Struct) || given->size > kLongest) {
    return BadInput(absl::StrCat(name, ".size"),
                    absl::StrCat("is ", given->size, "; must be its sizeof, ", sizeof(Struct)));
  }
  const std::string_view more(reinterpret_cast<const char*>(given + 1),
                              given->size - sizeof(Struct));
  if (!is_read || more.find_first_not_of('\0') == std::string_view::npos) return absl::OkStatus();
  return BadInput(name, "sets a field that this version of the library does not have");
}

Vec3 In(const deadeye_vec3& vector) { return {vector.x, vector.y, vector.z}; }
deadeye_vec3 Out(const Vec3& vector) { return {vector.x, vector.y, vector.z}; }

deadeye_shot Out(const Solution& shot) {
  return {.launch_position = Out(shot.launch_position),
          .launch_velocity = Out(shot.launch_velocity),
          .aim_direction = Out(shot.aim_direction),
          .impact_position = Out(shot.impact_position),
          .gravity = Out(shot.gravity),
          .yaw_degrees = shot.yaw_degrees,
          .pitch_degrees = shot.pitch_degrees,
          .launch_time = shot.launch_time,
          .flight_time = shot.flight_time};
}

absl::Status Intercept(const deadeye_context& context, const deadeye_weapon& weapon,
                       const deadeye_intercept_query& from, deadeye_intercept_result& to) {
  std::memset(&to.outcome, 0, to.size - offsetof(deadeye_intercept_result, outcome));
  InterceptQuery query{.projectile = weapon.projectile,
                       .shooter = weapon.shooter,
                       .target = {.position = In(from.target_position),
                                  .velocity = In(from.target_velocity),
                                  .acceleration = In(from.target_acceleration)}};
  query.shooter.position = In(from.shooter_position);
  query.shooter.velocity = In(from.shooter_velocity);
  if (In(from.shooter_facing) != Vec3{}) query.shooter.facing = In(from.shooter_facing);
  if (In(from.shooter_aim) != Vec3{}) {
    if (!query.shooter.turret) return BadInput("shooter_aim", "needs a weapon with shooter.turret");
    query.shooter.turret->aim_direction = In(from.shooter_aim);
  }
  Budget budget({}, context.Deadline());
  const absl::StatusOr<AimResult> result = ComputeIntercept(weapon.scene, query, &budget);
  if (!result.ok()) return result.status();
  to.outcome = static_cast<int32_t>(result->outcome);
  to.shot_count = static_cast<int32_t>(result->solutions.size());
  if (to.shot_count > 0) {
    to.soonest = Out(result->solutions.front());
    to.latest = Out(result->solutions.back());
  }
  return absl::OkStatus();
}

template <typename From, typename To>
void CopyColumn(const std::vector<From>& from, To* to) {
  static_assert(sizeof(From) == sizeof(To));
  if (to != nullptr && !from.empty()) std::memcpy(to, from.data(), from.size() * sizeof(To));
}

absl::Status Volley(deadeye_context& context, const deadeye_weapon& weapon,
                    const deadeye_volley_query& from, const deadeye_volley_result& to) {
  const size_t rows = from.count;
  if (rows > std::numeric_limits<ptrdiff_t>::max() / sizeof(Vec3)) {
    return BadInput("count", absl::StrCat("is ", rows, "; no array is that long"));
  }
  if (rows > 0 && from.target_positions == nullptr) return IsNull("target_positions");
  if (from.shooter_count > 1 && from.shooter_count != rows) {
    return BadInput("shooter_count",
                    absl::StrCat("is ", from.shooter_count, "; must be 1, or ", rows, " as count"));
  }
  if (from.shooter_count > 0 && from.shooter_positions == nullptr) {
    return IsNull("shooter_positions");
  }
  if (from.arc > DEADEYE_ARC_SOONEST_CLEAR) {
    return BadInput("arc", absl::StrCat("is ", from.arc, "; must be a DEADEYE_ARC_ value"));
  }
  const auto column = [](const double* numbers, size_t size) {
    return numbers != nullptr ? Column(numbers, size) : Column();
  };
  const VolleyQuery query{
      .projectile = weapon.projectile,
      .shooter = weapon.shooter,
      .shooter_positions = column(from.shooter_positions, from.shooter_count == 1 ? 3 : 3 * rows),
      .target_positions = column(from.target_positions, 3 * rows),
      .target_velocities = column(from.target_velocities, 3 * rows),
      .target_accelerations = column(from.target_accelerations, 3 * rows),
      .speeds = column(from.speeds, rows),
      .shooter_velocities = column(from.shooter_velocities, 3 * rows),
      .shooter_facings = column(from.shooter_facings, 3 * rows),
      .shooter_aims = column(from.shooter_aims, 3 * rows),
      .launch_delays = column(from.launch_delays, rows),
      .arc = static_cast<Arc>(std::max<size_t>(from.arc, 1) - 1),
      .outputs = {.launch_positions = to.launch_positions != nullptr,
                  .launch_times = to.launch_times != nullptr,
                  .aim_directions = to.aim_directions != nullptr,
                  .impact_positions = to.impact_positions != nullptr}};
  Budget budget({}, context.Deadline());
  absl::StatusOr<VolleyResult> result = ComputeVolley(weapon.scene, query, &budget);
  if (!result.ok()) return result.status();
  if (to.gravities != nullptr && result->gravities.size() != 3 * rows) {
    return BadInput("gravities", "must be null, since this weapon's gravity is not solved for");
  }
  CopyColumn(result->outcomes, to.outcomes);
  CopyColumn(result->launch_velocities, to.launch_velocities);
  CopyColumn(result->flight_times, to.flight_times);
  CopyColumn(result->launch_positions, to.launch_positions);
  CopyColumn(result->launch_times, to.launch_times);
  CopyColumn(result->aim_directions, to.aim_directions);
  CopyColumn(result->impact_positions, to.impact_positions);
  CopyColumn(result->gravities, to.gravities);
  if (!result->row_errors.empty()) {
    context.message = std::move(result->row_errors.front());
    context.error = context.message.c_str();
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace deadeye::c

using deadeye::c::CheckStruct;
using deadeye::c::Guarded;
using deadeye::c::IsNull;

int deadeye_weapon_open(deadeye_context* context, const char* json, size_t size,
                        deadeye_weapon** weapon) {
  if (weapon != nullptr) *weapon = nullptr;
  return Guarded(context, [&] {
    if (json == nullptr) return IsNull("json");
    if (weapon == nullptr) return IsNull("weapon");
    auto made = std::make_unique<deadeye_weapon>();
    absl::Status status = deadeye::c::ReadWeapon(*context->service, {json, size}, *made);
    if (status.ok()) *weapon = made.release();
    return status;
  });
}

const char* deadeye_weapon_warnings(const deadeye_weapon* weapon) {
  return weapon != nullptr ? weapon->warnings.c_str() : "";
}

void deadeye_weapon_close(deadeye_weapon* weapon) { delete weapon; }

int deadeye_intercept(deadeye_context* context, const deadeye_weapon* weapon,
                      const deadeye_intercept_query* query, deadeye_intercept_result* result) {
  return Guarded(context, [&] {
    if (weapon == nullptr) return IsNull("weapon");
    absl::Status status = CheckStruct("query", query);
    if (status.ok()) status = CheckStruct("result", result, /*is_read=*/false);
    return status.ok() ? deadeye::c::Intercept(*context, *weapon, *query, *result) : status;
  });
}

int deadeye_volley(deadeye_context* context, const deadeye_weapon* weapon,
                   const deadeye_volley_query* query, const deadeye_volley_result* result) {
  return Guarded(context, [&] {
    if (weapon == nullptr) return IsNull("weapon");
    absl::Status status = CheckStruct("query", query);
    if (status.ok()) status = CheckStruct("result", result);
    return status.ok() ? deadeye::c::Volley(*context, *weapon, *query, *result) : status;
  });
}
