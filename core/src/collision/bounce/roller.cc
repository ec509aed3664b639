#include "core/src/collision/bounce/roller.h"

#include <algorithm>
#include <cmath>

namespace deadeye::bounce {
namespace {

// Drag changes the speed by at most this share in a step; the error is a quarter of its square.
constexpr double kDragPerStep = 0.02;
// Terrain is rough, and each of its creases magnifies an error far more than a step makes one.
// There a step may err by this share of its length.
constexpr double kErrorOnTerrain = 1e-3;
// A slope this slight is level.
constexpr double kLevel = 1e-9;

// The surface that faces most nearly the same way, if any is close to that.
const Touch* Successor(const Touch& support, const Touches& surfaces) {
  const auto turn = [&](const Touch& surface) { return Distance(surface.normal, support.normal); };
  const Touch* best = std::ranges::min_element(surfaces, {}, turn);
  return best != surfaces.end() && turn(*best) < 0.25 ? best : nullptr;
}

}  // namespace

Touches SurfacesNear(const ObstacleSet& obstacles, Vec3 point, double reach, double flush,
                     const Passage& passage, Budget& budget) {
  const Touches touches = obstacles.Near(point, reach, passage, budget);
  Touches surfaces;
  for (const bool sharp : {false, true}) {
    for (const Touch& touch : touches) {
      const auto hides = [&](const Touch& surface) {
        if (Distance(touch.normal, surface.normal) < kLevel)
          return surface.distance <= touch.distance + flush;
        return sharp &&
               surface.distance - touch.distance * Dot(touch.normal, surface.normal) <= flush;
      };
      if (touch.sharp == sharp && budget.Spend(std::ssize(surfaces)) &&
          std::ranges::none_of(surfaces, hides)) {
        surfaces.push_back(touch);
      }
    }
  }
  // Solving for their limits takes longer than finding them.
  budget.Spend(std::ssize(surfaces) * std::ssize(surfaces));
  return surfaces;
}

Limits LimitsOf(const Touches& surfaces, Vec3 frame) {
  Limits limits;
  for (const Touch& surface : surfaces) {
    limits.push_back({surface.normal, -SpeedFrom(surface, frame)});
  }
  return limits;
}

Air Roller::AirAround(const Ball& ball) const {
  Air air = model_.air;
  if (radius_ > 0) air.spin = ball.rim / radius_;
  return air;
}

Vec3 Roller::FreeAcceleration(const Ball& ball) const {
  return model_.steady() - ball.velocity * model_.law.decay() +
         AirAround(ball).Acceleration(ball.velocity) *
             model_.Density(Dot(ball.position, model_.up));
}

double Roller::DragRate(const Ball& ball) const {
  const Air air = AirAround(ball);
  return model_.law.decay() + 2 * air.quadratic_drag * Distance(ball.velocity, air.wind) +
         air.magnus * Norm(air.spin);
}

bool Roller::Holds(const Ball& ball, const Touches& supports, double least_speed) const {
  const auto moves = [](const Touch& support) { return !IsZero(support.velocity); };
  if (Norm(ball.velocity) > least_speed || std::ranges::any_of(supports, moves)) return false;
  const Ball still{ball.position, {}, Norm(ball.rim) > 4 * least_speed ? ball.rim : Vec3{}};
  const Vec3 kick = UnitOr(FreeAcceleration(still), {}) * (1000 * least_speed);
  return Norm(Press(still, kick, LimitsOf(supports), material_).velocity) <= kLevel * Norm(kick);
}

std::optional<Roller::Step> Roller::Next(const Ball& ball, const Touches& supports, double longest,
                                         double slack, const Passage& passage) {
  double duration = std::min({duration_, longest, kDragPerStep / DragRate(ball)});
  double to_edge = kNever;
  for (const Touch& support : supports) {
    const Vec3 velocity = ball.velocity - support.velocity;
    // A step keeps to one triangle. At x past its edge, a ball is x^2 / 2r farther from it.
    const double overhang = std::sqrt(std::max(support.distance, slack) * slack) / 4;
    if (support.triangle && !support.sharp) {
      to_edge = std::min(to_edge, support.triangle->TimeToLeave(ball.position, velocity, overhang));
    }
    if (const Terrain* terrain = obstacles_.terrain(support.obstacle_index)) {
      // Terrain is not convex: it may dip between two points of one plane, but not within a cell.
      duration = std::min(duration, std::sqrt(terrain->cell_size() / Norm(FreeAcceleration(ball))));
      const LocalAxes& axes = obstacles_.axes();
      const Vec3 foot =
          ball.position - support.normal * support.distance - support.velocity * passage.time;
      to_edge = std::min(to_edge, support.sharp
                                      ? terrain->cell_size() / 2 / Norm(velocity)
                                      : terrain->TimeToCrease(axes.ToLocal(foot),
                                                              axes.ToLocal(velocity), overhang));
    }
  }
  const double planned = duration;
  duration = std::min(duration, to_edge);
  for (double growth = 2; budget_.Spend(8); duration /= 2, growth = 1) {
    if (const auto end = Try(ball, supports, duration, slack, passage)) {
      // An edge says nothing of how long the next step can be.
      duration_ = duration == to_edge ? planned : growth * duration;
      return Step{duration, *end};
    }
  }
  return std::nullopt;
}

// The midpoint rule. Each support pushes along its normal at the middle of the step, just enough
// that the mean velocity is square to it: the ball follows a curve, and the push does no work.
// Velocities are as seen from the first support, which is the one that rubs.
std::optional<Ball> Roller::Try(const Ball& start, const Touches& supports, double duration,
                                double slack, const Passage& passage) {
  const Vec3 frame = supports[0].velocity;
  const auto in_world = [&](Ball seen) {
    seen.velocity += frame;
    return seen;
  };
  const Ball ball{start.position, start.velocity - frame, start.rim};
  const Vec3 half_kick = FreeAcceleration(start) * (duration / 2);
  const Ball guess = Press(ball, half_kick, LimitsOf(supports, frame), material_);
  const double no_speed = kLevel * (Norm(ball.velocity) + Norm(frame) + Norm(half_kick));
  const double reach = std::ranges::max(supports, {}, &Touch::distance).distance + 1000 * slack;
  const Vec3 halfway =
      ball.position + (ball.velocity + guess.velocity + 2 * frame) * (duration / 4);
  const Touches middle =
      SurfacesNear(obstacles_, halfway, reach, slack / 4, passage.After(duration / 2), budget_);
  absl::InlinedVector<const Touch*, 8> kept;
  Limits first_half;
  Limits whole;
  for (const Touch& support : supports) {
    if (SpeedFrom(support, guess.velocity + frame) > no_speed) continue;
    const Touch* later = Successor(support, middle);
    if (later == nullptr) return std::nullopt;
    const Vec3 quarter = UnitOr(support.normal + later->normal, support.normal);
    const Vec3 mirrored = 2 * (support.velocity - frame) - ball.velocity;
    kept.push_back(&support);
    first_half.push_back({quarter, Dot(mirrored, quarter)});
    whole.push_back({later->normal, Dot(mirrored, later->normal)});
  }
  const Ball half = Press(ball, half_kick, first_half, material_);
  Ball end = Press(ball, FreeAcceleration(in_world(half)) * duration, whole, material_);
  const Vec3 mean = (ball.velocity + end.velocity) / 2;
  end.position += (mean + frame) * duration;

  const double drag = DragRate(start) * duration;
  const double travel = Norm(mean + frame) * duration;
  const double change = Distance(ball.velocity, end.velocity) * duration;
  const double error = Distance(half.velocity, mean) * duration;
  const bool is_on_a_face = supports.size() == 1 && !supports[0].sharp;
  const double rough = is_on_a_face && obstacles_.terrain(supports[0].obstacle_index) != nullptr
                           ? kErrorOnTerrain
                           : 0;
  if (error > slack + rough * travel + drag * (drag * travel + change) / 2) return std::nullopt;
  // A path that turns far could leave a face and come back to it.
  if (change > slack &&
      Dot(ball.velocity, end.velocity) < 0.9 * Norm(ball.velocity) * Norm(end.velocity)) {
    return std::nullopt;
  }
  // Close in on a stop, so that its time is sharp.
  if (Norm(end.velocity) <= no_speed && Norm(ball.velocity) > no_speed && change > kLevel * slack) {
    return std::nullopt;
  }

  const Touches last = obstacles_.Near(end.position, reach, passage.After(duration), budget_);
  for (size_t i = 0; i < kept.size(); ++i) {
    const Touch& support = *kept[i];
    if (Dot(mean + frame - support.velocity, whole[i].normal) > no_speed) continue;  // It has left.
    const auto carries = [&](const Touch& touch) {
      return touch.obstacle_index == support.obstacle_index && touch.face == support.face &&
             touch.distance <= support.distance + slack / 2;
    };
    if (std::ranges::none_of(last, carries)) return std::nullopt;
  }
  return in_world(end);
}

}  // namespace deadeye::bounce
