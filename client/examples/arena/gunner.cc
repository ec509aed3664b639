#include "client/examples/arena/gunner.h"

#include <array>
#include <cmath>

namespace arena {
namespace {

constexpr double kNearEnoughToBurst = 1;

void Set(v1::Vec3* to, Vec3 v) {
  to->set_x(v.x);
  to->set_y(v.y);
  to->set_z(v.z);
}

template <typename Request>
void SetWeaponAndShooter(Request& request, const Order& order) {
  v1::Projectile& projectile = *request.mutable_projectile();
  projectile.set_speed(order.weapon->speed);
  projectile.set_gravity_scale(order.weapon->gravity_scale);
  projectile.set_quadratic_drag(order.weapon->drag);
  v1::Shooter& shooter = *request.mutable_shooter();
  Set(shooter.mutable_position(), order.shooter->eye());
  Set(shooter.mutable_velocity(), order.shooter->velocity());
  shooter.set_launch_delay(kTick);
}

void SetBody(v1::Body& body, const Bot& bot, const Weapon& weapon) {
  Set(body.mutable_target()->mutable_position(), bot.feet());
  Set(body.mutable_target()->mutable_velocity(), bot.velocity());
  body.set_collides(true);
  for (const Limb& limb : kLimbs) {
    v1::Part& part = *body.add_parts();
    part.set_name(limb.name);
    part.set_value(weapon.damage * limb.damage_factor);
    Set(part.mutable_capsule()->mutable_start(), kUp * limb.bottom);
    Set(part.mutable_capsule()->mutable_end(), kUp * limb.top);
    part.mutable_capsule()->set_radius(limb.radius);
  }
}

// A grenade is too slow to lead a strafer, so it goes to the middle of his last second.
void AskForThrow(v1::ComputeThrowRequest& request, const Order& order) {
  SetWeaponAndShooter(request, order);
  request.mutable_projectile()->mutable_speed_range()->set_max_speed(order.weapon->speed);
  v1::Bounce& bounce = *request.mutable_projectile()->mutable_bounce();
  bounce.set_restitution(kRestitution);
  bounce.set_tangent_retention(kTangentRetention);
  bounce.set_stop_speed(kStopSpeed);
  bounce.set_fuse_time(order.weapon->fuse);
  const std::deque<Vec3>& snapshots = order.enemy->snapshots();
  const auto count =
      std::min(std::ssize(snapshots), std::lround(1 / (kTick * Bot::kTicksPerSnapshot)));
  Vec3 place = kLimbs[0].middle();
  for (auto seen = snapshots.end() - count; seen != snapshots.end(); ++seen) {
    place += *seen / static_cast<double>(count);
  }
  Set(request.mutable_target()->mutable_position(), place);
  request.set_arrival(v1::ARRIVAL_AT_FUSE);
  request.set_radius(kNearEnoughToBurst);
  request.set_aim_error_degrees(kAimErrorDegrees);
  request.set_max_throws(1);
}

void AskForBestShot(v1::ComputeBestShotRequest& request, const Order& order,
                    std::span<const Bot> bots) {
  SetWeaponAndShooter(request, order);
  v1::Body& enemy = *request.add_enemies();
  SetBody(enemy, *order.enemy, *order.weapon);
  auto older = static_cast<double>(order.enemy->snapshots().size());
  for (const Vec3 feet : order.enemy->snapshots()) {
    v1::TimedPosition& seen = *enemy.add_observations();
    seen.set_time(-order.enemy->snapshot_age() - --older * Bot::kTicksPerSnapshot * kTick);
    Set(seen.mutable_position(), feet);
  }
  for (const Bot& bot : bots) {
    if (bot.team() == order.shooter->team()) SetBody(*request.add_allies(), bot, *order.weapon);
  }
  if (order.weapon->blast_radius > 0) {
    request.mutable_blast()->set_radius(order.weapon->blast_radius);
    request.mutable_blast()->set_damage(order.weapon->blast_damage);
  }
  request.set_aim_error_degrees(kAimErrorDegrees);
}

Vec3 LaunchOf(const v1::Solution& solution) {
  const v1::Vec3& v = solution.launch_velocity();
  return {v.x(), v.y(), v.z()};
}

}  // namespace

v1::PutLevelRequest MeshOf(const Level& level) {
  // Bits 0, 1 and 2 of a corner's number say whether it is high along X, Y and Z.
  constexpr std::array<std::array<int, 4>, 6> kFaces{
      {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}}};
  v1::PutLevelRequest request;
  v1::Mesh& mesh = *request.mutable_world()->add_obstacles()->mutable_mesh();
  for (const Brush& brush : level.brushes()) {
    const int first = mesh.vertices_size() / 3;
    for (int corner = 0; corner < 8; ++corner) {
      const auto end = [&](int bit) { return (corner & bit) != 0 ? brush.high : brush.low; };
      for (const double value : {end(1).x, end(2).y, end(4).z}) mesh.add_vertices(value);
    }
    for (const auto& [a, b, c, d] : kFaces) {
      for (const int corner : {a, b, c, a, c, d}) mesh.add_indices(first + corner);
    }
  }
  return request;
}

v1::World WorldOf(const Level& level, const std::string& level_id) {
  v1::World world;
  world.set_level_id(level_id);
  world.set_engine(v1::ENGINE_SEMI_IMPLICIT_EULER);
  world.set_time_step(kTick);
  Set(world.mutable_gravity(), kGravity);
  for (const Brush& door : level.doors()) {
    v1::Obstacle& obstacle = *world.add_obstacles();
    Set(obstacle.mutable_box()->mutable_center(), door.middle());
    Set(obstacle.mutable_box()->mutable_half_extents(), door.high - door.middle());
    Set(obstacle.mutable_velocity(), door.velocity);
  }
  return world;
}

std::optional<Vec3> TextbookLead(const Order& order) {
  const Vec3 gap = order.enemy->feet() + kLimbs[0].middle() - order.shooter->eye();
  const Vec3 gravity = kGravity * order.weapon->gravity_scale;
  double time = Norm(gap) / order.weapon->speed;
  for (int i = 0; i < 100; ++i) {
    const Vec3 launch = gap / time + order.enemy->velocity() - gravity * (time / 2);
    const double excess = Norm(launch) / order.weapon->speed;
    if (std::abs(excess - 1) < 1e-4) return launch;
    time *= excess;
  }
  return std::nullopt;
}

v1::Query AskForExactLead(const Order& order) {
  v1::Query query;
  v1::ComputeInterceptRequest& request = *query.mutable_intercept();
  SetWeaponAndShooter(request, order);
  Set(request.mutable_target()->mutable_position(), order.enemy->feet() + kLimbs[0].middle());
  Set(request.mutable_target()->mutable_velocity(), order.enemy->velocity());
  // A grenade arrives as its fuse ends.
  if (order.weapon->fuse > 0) {
    request.mutable_projectile()->set_flight_time(order.weapon->fuse);
    request.mutable_shooter()->set_max_speed(order.weapon->speed);
  }
  return query;
}

v1::Query AskForTheBest(const Order& order, std::span<const Bot> bots, uint64_t seed) {
  v1::Query query;
  if (order.weapon->fuse > 0) {
    AskForThrow(*query.mutable_throw_(), order);
  } else {
    AskForBestShot(*query.mutable_best_shot(), order, bots);
    query.mutable_best_shot()->set_seed(seed);
  }
  return query;
}

std::optional<Vec3> LaunchIn(const v1::Answer& answer) {
  if (answer.intercept().outcome() == v1::OUTCOME_HIT)
    return LaunchOf(answer.intercept().solutions(0));
  if (answer.best_shot().outcome() == v1::OUTCOME_HIT)
    return LaunchOf(answer.best_shot().solution());
  if (answer.throw_().outcome() == v1::OUTCOME_HIT)
    return LaunchOf(answer.throw_().throws(0).solution());
  return std::nullopt;
}

}  // namespace arena
