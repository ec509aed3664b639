#include "core/src/collision/bounce/roller.h"

#include <algorithm>
#include <cmath>

namespace deadeye::bounce {
namespace {

// Drag changes the speed by at most this share in a step; the error is a quarter of its square.
constexpr double kDragPerStep = 0.02;
// A step is planned this far past an edge, since the ball may slow down, and then cut there.
constexpr double kPastEdge = 1.5;
// Of the time to a stop.
constexpr double kShortOfStop = 0.999;
// In radians, of a support's normal in half a step.
constexpr double kMostTurn = 0.25;
// Of a step's duration, to that of the last one tried.
constexpr double kLeastScale = 1.0 / 64;
constexpr double kMostScale = 16;

// The surface that faces most nearly the same way, if any is close to that.
const Touch* Successor(const Touch& support, const Touches& surfaces) {
  const auto turn = [&](const Touch& surface) { return Distance(surface.normal, support.normal); };
  const Touch* best = std::ranges::min_element(surfaces, {}, turn);
  return best != surfaces.end() && turn(*best) < kMostTurn ? best : nullptr;
}

}  // namespace

Air Roller::AirAround(const Ball& ball) const {
  Air air = model_.air;
  if (radius_ > 0) air.spin = ball.rim / radius_;
  return air;
}

Vec3 Roller::FreeAcceleration(const Ball& ball) const {
  const Vec3 linear = model_.steady() - ball.velocity * model_.law.decay();
  if (model_.air.quadratic_drag == 0 && model_.air.magnus == 0) return linear;
  return linear + AirAround(ball).Acceleration(ball.velocity) *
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
                                         Tolerances tolerances, const Passage& passage) {
  const Vec3 acceleration = FreeAcceleration(ball);
  const auto path = [&](const Touch& support, double duration, Vec3 change) {
    return Envelope{ball.position, (ball.velocity - support.velocity + change / 2) * duration,
                    change * (-duration / 2)};
  };
  // At x past its edge, a ball is x^2 / 2r farther from a triangle. Where that is nearly the slack,
  // one that is too fast to roll round the edge is already leaving it fast enough to hop.
  const auto overhang = [&, slack = tolerances.slack](const Touch& support) {
    return std::sqrt(1.5 * std::max(support.distance, slack) * slack);
  };
  double duration = std::min({duration_, longest, kDragPerStep / DragRate(ball)});
  if (supports.size() == 1) {
    const Ball seen{ball.position, ball.velocity - supports[0].velocity, ball.rim};
    duration = std::min(
        duration, TimeToGrip(seen, acceleration, supports[0].normal, material_, tolerances.path));
  }
  Faces faces;
  for (const Touch& support : supports) {
    const auto& face = faces.emplace_back(obstacles_.FaceOf(support, ball.position, passage.time));
    if (face) {
      duration *= std::min(
          1.0, kPastEdge * face->ShareToLeave(path(support, duration, {}), overhang(support)));
    } else if (const Terrain* terrain = obstacles_.terrain(support.obstacle_index)) {
      // Terrain is not convex: it may dip between two points of one plane, but not within a cell.
      duration = std::min({duration, std::sqrt(terrain->cell_size() / Norm(acceleration)),
                           terrain->cell_size() / 2 / Distance(ball.velocity, support.velocity)});
    }
  }
  // An edge or the end of a slip says nothing of how long the next step can be.
  double planned = duration < duration_ ? duration_ : 0;
  for (; budget_.Spend(8); planned = 0) {
    const Trial trial = Try(ball, supports, faces, duration, tolerances, passage);
    if (!trial.end) {
      duration *= trial.scale;
      continue;
    }
    duration_ = std::max(planned, duration * trial.scale);
    Step step{duration, *trial.end, duration};
    for (size_t i = 0; i < supports.size(); ++i) {
      step.keeps_to_faces = step.keeps_to_faces && faces[i];
      if (!faces[i]) continue;
      const Envelope taken = path(supports[i], duration, trial.end->velocity - ball.velocity);
      step.until =
          std::min(step.until, duration * faces[i]->ShareToLeave(taken, overhang(supports[i])));
    }
    return step;
  }
  return std::nullopt;
}

// The midpoint rule. Each support pushes along its normal at the middle of the step, just enough
// that the mean velocity is square to it: the ball follows a curve, and the push does no work.
// Velocities are as seen from the first support, which is the one that rubs.
Roller::Trial Roller::Try(const Ball& start, const Touches& supports, const Faces& faces,
                          double duration, Tolerances tolerances, const Passage& passage) {
  const double slack = tolerances.slack;
  Material material = material_;
  material.rolling_resistance *= 1 - SparedShare(duration);
  const Vec3 frame = supports[0].velocity;
  const auto in_world = [&](Ball seen) {
    seen.velocity += frame;
    return seen;
  };
  const Ball ball{start.position, start.velocity - frame, start.rim};
  const double speed = Norm(ball.velocity);
  const Vec3 half_kick = FreeAcceleration(start) * (duration / 2);
  const Ball guess = Press(ball, half_kick, LimitsOf(supports, frame), material);
  const double no_speed = kLevel * (speed + Norm(frame) + Norm(half_kick));
  const double reach =
      std::ranges::max_element(supports, {}, &Touch::distance)->distance + 1000 * slack;
  const bool is_flat =
      std::ranges::all_of(faces, [](const auto& face) { return face.has_value(); });
  const Vec3 halfway =
      ball.position + (ball.velocity + guess.velocity + 2 * frame) * (duration / 4);
  const Touches middle =
      is_flat ? Touches()
              : SurfacesOf(obstacles_.Near(halfway, reach, passage.After(duration / 2), budget_),
                           reach, slack / 4, budget_);
  absl::InlinedVector<size_t, 8> kept;
  Limits first_half;
  Limits whole;
  bool starts_level = true;
  for (size_t i = 0; i < supports.size(); ++i) {
    const Touch& support = supports[i];
    starts_level = starts_level && std::abs(SpeedFrom(support, start.velocity)) <= 1e-14 * speed;
    if (SpeedFrom(support, guess.velocity + frame) > no_speed) continue;
    const Touch* later = faces[i] ? &support : Successor(support, middle);
    if (later == nullptr) {
      // Round an edge, the normal turns at the speed over the distance.
      const double round_edge = kMostTurn * support.distance / (speed * duration);
      return {.scale = support.sharp ? std::clamp(round_edge, kLeastScale, 0.5) : 0.5};
    }
    const Vec3 quarter =
        faces[i] ? support.normal : UnitOr(support.normal + later->normal, support.normal);
    const Vec3 mirrored = 2 * (support.velocity - frame) - ball.velocity;
    kept.push_back(i);
    first_half.push_back({quarter, Dot(mirrored, quarter)});
    whole.push_back({later->normal, Dot(mirrored, later->normal)});
  }
  const Ball half = is_flat && starts_level ? guess : Press(ball, half_kick, first_half, material);
  Ball end = Press(ball, FreeAcceleration(in_world(half)) * duration, whole, material);
  const Vec3 mean = (ball.velocity + end.velocity) / 2;
  end.position += (mean + frame) * duration;

  const double drag = DragRate(start) * duration;
  const double travel = Norm(mean + frame) * duration;
  const double change = Distance(ball.velocity, end.velocity) * duration;
  const double error = Distance(half.velocity, mean) * duration;
  // Close in on a stop, so that its time is sharp.
  const double end_speed = Norm(end.velocity);
  if (end_speed <= no_speed && speed > no_speed && change > kLevel * slack) {
    const double to_stop = speed / (speed - Norm(half.velocity)) / 2;
    return {.scale = to_stop > 0.5 && to_stop < 1 + kLevel ? kShortOfStop * to_stop : 0.5};
  }
  // The speed dips inside a step round a curve, which shows where energy should be kept.
  const double allowed = (is_flat || material.friction > 0 ? tolerances.path : slack) +
                         drag * (drag * travel + change) / 2;
  // The error goes with the cube of the duration.
  const double scale = std::clamp(0.8 * std::cbrt(allowed / error), kLeastScale, kMostScale);
  if (error > allowed) return {.scale = scale};
  // A path that turns far could leave a face and come back to it, or be pushed on by its friction.
  if (change > slack && Dot(ball.velocity, end.velocity) < 0.9 * speed * end_speed) return {};

  if (!is_flat) {
    const Touches last = obstacles_.Near(end.position, reach, passage.After(duration), budget_);
    for (size_t i = 0; i < kept.size(); ++i) {
      const Touch& support = supports[kept[i]];
      const bool has_left = Dot(mean + frame - support.velocity, whole[i].normal) > no_speed;
      const auto carries = [&](const Touch& touch) {
        return touch.obstacle_index == support.obstacle_index && touch.face == support.face &&
               touch.distance <= support.distance + slack / 2;
      };
      if (!has_left && !faces[kept[i]] && std::ranges::none_of(last, carries)) return {};
    }
  }
  // The next step's middle must come before a stop, for the time of that to show.
  const bool nears_stop = end_speed > no_speed && speed > 2 * end_speed;
  const double most = nears_stop ? 1.5 * end_speed / (speed - end_speed) : is_flat ? scale : 2;
  return {in_world(end), std::min(scale, most)};
}

}  // namespace deadeye::bounce
