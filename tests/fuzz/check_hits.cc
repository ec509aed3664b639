#include "tests/fuzz/check_hits.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <variant>

#include "absl/strings/str_format.h"
#include "core/src/math/overloaded.h"
#include "core/src/motion/course.h"
#include "core/src/scene/scene_data.h"
#include "deadeye/v1/batch.pb.h"
#include "server/api/requests.h"

namespace deadeye::fuzz {
namespace {

// Shares of the largest term in the equation of motion.
constexpr double kClosedFormTolerance = 1e-9;
constexpr double kSimulatedTolerance = 1e-4;
// Below this, squares leave the range of a double and a share means nothing.
constexpr double kNoDistance = 1e-100;

// Where a body gets to from the origin, and the size of the terms that add up to it.
struct Travel {
  Vec3 move;
  double scale = 0;
};

// v' = a v + b g and x' = x + c v + d g.
struct Map {
  long double a = 1, b = 0, c = 0, d = 0;

  static Map Of(const StepRule& rule) {
    return {rule.velocity_from_velocity, rule.velocity_from_gravity, rule.position_from_velocity,
            rule.position_from_gravity};
  }
  Map Then(const Map& next) const {
    return {next.a * a, next.a * b + next.b, c + next.c * a, d + next.c * b + next.d};
  }
};

Map AfterTicks(const FlightLaw& law, long double ticks) {
  if (ticks < 1) return {};
  Map total = Map::Of(law.first_rule());
  Map power = Map::Of(law.rule());
  long double left = ticks - 1;
  while (left >= 1) {
    if (std::fmod(left, 2) == 1) total = total.Then(power);
    left = std::floor(left / 2);
    power = power.Then(power);
  }
  return total;
}

Travel FlyLinear(const FlightModel& model, Vec3 velocity, long double time) {
  long double reach = 0;
  long double drop = 0;
  if (model.law.ticks()) {
    const long double ticks = std::floor(time / model.law.time_step());
    const long double share = time / model.law.time_step() - ticks;
    const Map before = AfterTicks(model.law, ticks);
    const Map after = before.Then(Map::Of(ticks < 1 ? model.law.first_rule() : model.law.rule()));
    reach = std::lerp(before.c, after.c, share);
    drop = std::lerp(before.d, after.d, share);
  } else {
    const long double x = model.law.decay() * time;
    reach = time * (x > 0 ? -std::expm1(-x) / x : 1);
    drop = time * time * (x > 1e-6 ? (x + std::expm1(-x)) / (x * x) : 0.5 - x / 6);
  }
  const auto [a, b] = std::pair<double, double>(reach, drop);
  return {velocity * a + model.steady() * b,
          Norm(velocity) * a + (Norm(model.gravity) + Norm(model.push)) * b};
}

Vec3 Force(const FlightModel& model, Vec3 velocity) {
  const Vec3 airspeed = velocity - model.air.wind;
  return model.steady() + model.air.magnus * Cross(model.air.spin, airspeed) -
         model.air.quadratic_drag * Norm(airspeed) * airspeed;
}

Travel FlyTicks(const FlightModel& model, Vec3 velocity, double time) {
  Travel travel;
  const double ticks = time / model.law.time_step();
  for (int tick = 0; tick < ticks; ++tick) {
    const auto [a, b, c, d] = tick == 0 ? model.law.first_rule() : model.law.rule();
    const Vec3 force = Force(model, velocity);
    const double share = std::min(ticks - tick, 1.0);
    travel.move += (velocity * c + force * d) * share;
    travel.scale += (Norm(velocity) * c + Norm(force) * d) * share;
    velocity = velocity * a + force * b;
  }
  return travel;
}

Travel FlyRungeKutta(const FlightModel& model, Vec3 velocity, double time, int steps) {
  const auto slope = [&](Vec3 v) { return Force(model, v) - v * model.law.decay(); };
  const double h = time / steps;
  Travel travel;
  for (int step = 0; step < steps; ++step) {
    const Vec3 k1 = slope(velocity);
    const Vec3 k2 = slope(velocity + k1 * (h / 2));
    const Vec3 k3 = slope(velocity + k2 * (h / 2));
    const Vec3 k4 = slope(velocity + k3 * h);
    const Vec3 move = (velocity + (k1 + k2 + k3) * (h / 6)) * h;
    travel = {travel.move + move, travel.scale + Norm(move)};
    velocity += (k1 + 2 * (k2 + k3) + k4) * (h / 6);
  }
  return travel;
}

// Nothing where our own steps are too coarse to judge by. The planted shots cover phases, a top
// speed and air layers.
std::optional<Travel> Fly(const FlightModel& model, Vec3 velocity, double time) {
  if (!model.simulated()) return FlyLinear(model, velocity, time);
  if (!model.uniform()) return std::nullopt;
  if (model.law.ticks()) {
    Require(time / model.law.time_step() < 1e6, "a hit takes more ticks than the budget has");
    return FlyTicks(model, velocity, time);
  }
  const Travel coarse = FlyRungeKutta(model, velocity, time, 64);
  const Travel fine = FlyRungeKutta(model, velocity, time, 128);
  const bool settled = Distance(coarse.move, fine.move) <= kSimulatedTolerance * fine.scale;
  return settled && std::isfinite(fine.scale) ? std::optional(fine) : std::nullopt;
}

struct Claim {
  Vec3 position;
  Vec3 velocity;
  Vec3 gravity;
  double launch_time = 0;
  double flight_time = 0;
};

void CheckHit(FlightModel model, const Claim& claim, const Shooter& shooter, const Course& course,
              double radius, bool planar) {
  Require(claim.flight_time >= 0 && claim.launch_time >= 0, "a hit lies in the past");
  model.gravity = claim.gravity;
  const std::optional<Travel> travel = Fly(model, claim.velocity, claim.flight_time);
  if (!travel) return;
  const double time = claim.launch_time + claim.flight_time;
  double scale = travel->scale + Norm(claim.position) + Norm(shooter.position) +
                 (Norm(shooter.velocity) + Norm(shooter.acceleration) * time) * time +
                 shooter.barrel_length;
  for (const Course::Leg& leg : course.legs()) {
    if (leg.start > time) break;
    scale += Norm(leg.position) + (Norm(leg.velocity) + Norm(leg.acceleration) * time) * time;
  }
  Vec3 gap = claim.position + travel->move - course.Position(time);
  if (planar) gap.z = 0;  // The request may have had rounding noise there.
  const double miss = Norm(gap);
  const double tolerance = model.simulated() ? kSimulatedTolerance : kClosedFormTolerance;
  Require(miss <= radius + tolerance * scale + kNoDistance,
          absl::StrFormat("the hit after %g misses by %g, at a scale of %g", claim.flight_time,
                          miss, scale));
}

Vec3 FromProto(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

bool Swerves(const Shooter& shooter) {
  return !IsZero(shooter.acceleration) || !IsZero(shooter.angular_velocity);
}

Scene SceneOf(const std::optional<World>& world, const Scene& fallback) {
  return world ? Scene::Create(*world).value() : fallback;
}

template <typename Request, typename Response>
void CheckShots(const Scene& shared, const Request& request, const Target& target,
                const Response& response) {
  const Scene scene = SceneOf(request.world, shared);
  const bool hit = response.outcome() == v1::OUTCOME_HIT;
  Require(hit == (response.solutions_size() > 0), "the outcome disagrees with the solutions");
  const Course course(target, scene.frame());
  bool exact = request.method == Method::kExact;
  if constexpr (requires { request.trigger; }) exact = exact && !request.trigger;
  for (const v1::Solution& shot : response.solutions()) {
    // An approximate method or a trigger counts a touch, and says by how much it misses the centre.
    CheckHit(scene.data().ModelOf(request.projectile),
             {FromProto(shot.launch_position()), FromProto(shot.launch_velocity()),
              FromProto(shot.gravity()), shot.launch_time(), shot.flight_time()},
             request.shooter, course, exact ? 0 : shot.miss_distance(), scene.data().planar());

    const auto* weapon = std::get_if<FixedSpeed>(&request.projectile.launch);
    if (!exact || weapon == nullptr || Swerves(request.shooter)) continue;
    const Vec3 inherited = request.shooter.velocity * request.shooter.velocity_inheritance;
    const double speed = Distance(FromProto(shot.launch_velocity()), inherited);
    const double scale = weapon->speed + speed + Norm(inherited);
    Require(std::abs(speed - weapon->speed - shot.speed_change()) <= 1e-6 * scale + kNoDistance,
            absl::StrFormat("a hit leaves at %g, which is not the weapon's speed", speed));
  }
}

void CheckAnswer(const Scene& shared, const api::FiringSolutionRequest& request,
                 const v1::ComputeFiringSolutionResponse& response) {
  CheckShots(shared, request, {.position = request.target_position}, response);
}

void CheckAnswer(const Scene& shared, const api::InterceptRequest& request,
                 const v1::ComputeInterceptResponse& response) {
  CheckShots(shared, request, request.target, response);
}

void CheckAnswer(const Scene& shared, const api::VolleyRequest& request,
                 const v1::ComputeVolleyResponse& response) {
  const int rows = response.outcomes_size();
  Require(std::max(std::ssize(request.target_positions), 3 * std::ssize(request.path_indices)) ==
                  3L * rows &&
              response.launch_velocities_size() == 3 * rows && response.flight_times_size() == rows,
          "a volley's columns have the wrong lengths");
  Shooter shooter = request.shooter;
  const HandOffset& hand = shooter.hand_offset;
  const bool moved =
      shooter.barrel_length > 0 || !IsZero({hand.forward, hand.up, hand.side}) || Swerves(shooter);
  // Not sent: the scattered point, and unless asked for, where and when the launch is.
  if (request.scatter || (moved && !request.outputs.launch_positions) ||
      (shooter.turret && !request.outputs.launch_times)) {
    return;
  }
  const Scene scene = SceneOf(request.world, shared);
  const FlightModel model = scene.data().ModelOf(request.projectile);
  for (int row = 0; row < rows; ++row) {
    const bool on_path = !request.path_indices.empty() && request.path_indices[row] >= 0;
    if (response.outcomes(row) != v1::OUTCOME_HIT || on_path) continue;
    const auto vector = [&](const auto& column, Vec3 fallback) {
      const int x = column.size() == 3 ? 0 : 3 * row;
      return column.empty() ? fallback : Vec3{column[x], column[x + 1], column[x + 2]};
    };
    const auto number = [&](const auto& column, double fallback) {
      return column.empty() ? fallback : column[row];
    };
    shooter.position = vector(request.shooter_positions, request.shooter.position);
    shooter.velocity = vector(request.shooter_velocities, request.shooter.velocity);
    const double wait =
        number(response.launch_times(), number(request.launch_delays, shooter.launch_delay));
    CheckHit(model,
             {vector(response.launch_positions(), shooter.position + shooter.velocity * wait),
              vector(response.launch_velocities(), {}), vector(response.gravities(), model.gravity),
              wait, response.flight_times(row)},
             shooter,
             Course(vector(request.target_positions, {}), vector(request.target_velocities, {}),
                    vector(request.target_accelerations, {})),
             0, scene.data().planar());
  }
}

template <typename Response>
void CheckAnswer(const Scene& /*unused*/, const api::BatchRequest& request,
                 const Response& response) {
  Require(std::ssize(request.queries) == response.answers_size(), "a query has no answer");
  const Scene shared = SceneOf(request.world, Scene());
  for (int i = 0; i < response.answers_size(); ++i) {
    const v1::Answer& answer = response.answers(i);
    if (answer.has_error()) continue;
    api::Query query;
    Require(api::ReadQuery(request.queries[i], i, kLimits, query).ok(), "a bad query was answered");
    std::visit(
        Overloaded{
            [&](const api::FiringSolutionRequest& one) {
              CheckAnswer(shared, one, answer.firing_solution());
            },
            [&](const api::InterceptRequest& one) { CheckAnswer(shared, one, answer.intercept()); },
            [&](const api::VolleyRequest& one) { CheckAnswer(shared, one, answer.volley()); },
            [](const auto& /*no target*/) {},
        },
        query);
  }
}

template <typename Request, typename Response>
void Check(std::string_view wire, const Message& response) {
  Request request;
  Require(api::ReadRequest(wire, kLimits, request).ok(), "a bad request was answered");
  CheckAnswer(Scene(), request, static_cast<const Response&>(response));
}

}  // namespace

void CheckHits(api::Rpc rpc, std::string_view request, const Message& response) {
  switch (rpc) {
    case api::Rpc::kComputeFiringSolution:
      return Check<api::FiringSolutionRequest, v1::ComputeFiringSolutionResponse>(request,
                                                                                  response);
    case api::Rpc::kComputeIntercept:
      return Check<api::InterceptRequest, v1::ComputeInterceptResponse>(request, response);
    case api::Rpc::kComputeVolley:
      return Check<api::VolleyRequest, v1::ComputeVolleyResponse>(request, response);
    case api::Rpc::kComputeBatch:
      return Check<api::BatchRequest, v1::ComputeBatchResponse>(request, response);
    case api::Rpc::kStreamBatches:
      if (static_cast<const v1::StreamBatchesResponse&>(response).has_error()) return;
      return Check<api::TickRequest, v1::StreamBatchesResponse>(request, response);
    default:
      return;
  }
}

}  // namespace deadeye::fuzz
