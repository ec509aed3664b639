#include "core/src/query/best_shot/figure.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <variant>

#include "core/src/collision/line.h"
#include "core/src/math/overloaded.h"

namespace deadeye {
namespace {

// A course is sampled this many times before it is tested against walls.
constexpr int kSamplesOfCourse = 48;
constexpr int kMostSlides = 3;

std::optional<Habits> HabitsOf(const Body& body, const Frame& frame) {
  if (body.observations.empty()) return std::nullopt;
  return Habits(body, frame);
}

// The corners of a course, with every stretch that is straight to within `tolerance` as one.
std::vector<TimedPosition> Corners(const Course& course, double horizon, double tolerance) {
  std::vector<TimedPosition> samples;
  const auto legs = course.legs();
  const bool is_straight = course.turn_rate() == 0 && legs.size() <= kSamplesOfCourse &&
                           std::ranges::all_of(legs, IsZero, &Course::Leg::acceleration);
  if (is_straight) {
    for (const Course::Leg& leg : legs) {
      if (leg.start < horizon) samples.push_back({leg.start, leg.position});
    }
  } else {
    for (int i = 0; i < kSamplesOfCourse; ++i) {
      const double time = horizon * i / kSamplesOfCourse;
      samples.push_back({time, course.Position(time)});
    }
  }
  samples.push_back({horizon, course.Position(horizon)});

  std::vector<TimedPosition> corners{samples[0]};
  for (size_t first = 0, end = 2; end < samples.size(); ++end) {
    const auto strays = [&](const TimedPosition& sample) {
      const auto& [start, from] = samples[first];
      const double share = (sample.time - start) / (samples[end].time - start);
      return Distance(sample.position, Lerp(from, samples[end].position, share)) > tolerance;
    };
    if (std::ranges::any_of(std::span(samples).subspan(first + 1, end - first - 1), strays)) {
      corners.push_back(samples[first = end - 1]);
    }
  }
  corners.push_back(samples.back());
  return corners;
}

// The point of a solid that is farthest along a unit vector, or the middle of a side that faces
// nearly that way.
Vec3 RimOf(const RoundedBox& solid, Vec3 direction) {
  constexpr double kNearlyFacing = 0.2;
  Vec3 rim = solid.origin + direction * solid.radius;
  const std::array halves{solid.half_extents.x, solid.half_extents.y, solid.half_extents.z};
  for (size_t i = 0; i < halves.size(); ++i) {
    const double along = Dot(direction, solid.axes[i]);
    if (std::abs(along) > kNearlyFacing) rim += solid.axes[i] * std::copysign(halves[i], along);
  }
  return rim;
}

// What a figure first runs into, by a ray from its middle, or if it is tall, from its knees.
std::optional<Contact> SurfaceAhead(const Problem& problem, const Figure& figure, Vec3 middle,
                                    Vec3 move, double time) {
  const Vec3 heading = UnitOr(move, {});
  const Vec3 down = -problem.frame().up;
  const double depth = figure.Extent(heading);
  const double legs = figure.Extent(down);
  const Vec3 from = middle + down * (legs > 1.5 * depth ? legs / 2 : 0);
  return ContactOnLine(problem.scene.obstacles(), from, from + move + heading * depth,
                       {.launch_time = time, .ignored = problem.ignored()}, problem.budget);
}

// A floor or a ramp carries a move along. A wall takes the part that leads into it, and lifts none.
Vec3 Slide(const Frame& frame, Vec3 move, Vec3 normal) {
  if (frame.Height(normal) >= kSteepestFloor) {
    const Vec3 over_ground = frame.Ground(move);
    return over_ground - frame.up * (Dot(over_ground, normal) / frame.Height(normal));
  }
  const Vec3 outward = frame.Height(normal) > 0 ? UnitOr(frame.Ground(normal), normal) : normal;
  return move - outward * (Dot(move, normal) / Dot(outward, normal));
}

void StopAtWalls(const Problem& problem, const Figure& figure, double horizon, Course& course) {
  const std::vector<TimedPosition> corners = Corners(course, horizon, figure.bound / 4);
  std::vector<TimedPosition> kept{corners[0]};
  bool has_met = false;
  for (size_t i = 1; i < corners.size(); ++i) {
    const double end = corners[i].time;
    Vec3 move = corners[i].position - corners[i - 1].position;
    for (int slides = 0; !IsZero(move); ++slides) {
      const auto [start, position] = kept.back();
      const Vec3 from = position + figure.middle;
      const std::optional<Contact> contact = SurfaceAhead(problem, figure, from, move, start);
      if (!contact) break;
      const Vec3 normal = contact->normal;
      const double room = Dot(from - contact->point, normal) - figure.Extent(-normal);
      const double closing = -Dot(move, normal);
      if (closing <= std::max(room, 0.0)) break;
      has_met = true;
      const double share = std::max(0.0, room / closing);
      kept.push_back({std::lerp(start, end, share), position + move * share});
      move = slides < kMostSlides ? Slide(problem.frame(), move * (1 - share), normal) : Vec3{};
    }
    kept.push_back({end, kept.back().position + move});
  }
  if (has_met) course = Course(kept);
}

}  // namespace

Vec3 InsideRim(const RoundedBox& solid, Vec3 direction) {
  constexpr double kInside = 0.85;
  return Lerp(solid.origin, RimOf(solid, direction), kInside);
}

Figure::Figure(const Body& body, bool is_ally, const SceneData& scene)
    : body(body),
      is_ally(is_ally),
      habits(HabitsOf(body, scene.frame())),
      present(habits ? habits->present() : body.target, scene.frame()) {
  for (const Part& part : body.parts) {
    const RoundedBox solid =
        std::visit(Overloaded{[](std::monostate) { return RoundedBox{}; },
                              [&](const auto& shape) { return SolidOf(shape, scene.planar()); }},
                   part.shape);
    pieces.push_back({solid, part.value.value_or(1)});
  }
  if (pieces.empty()) pieces.push_back({{.radius = body.target.radius}});
  Bounds box = Bounds::Empty();
  for (const Piece& piece : pieces) box = box.With(piece.solid.bounds());
  middle = (box.low + box.high) / 2;
  for (const auto& [solid, value] : pieces) {
    bound =
        std::max(bound, Distance(solid.origin, middle) + Norm(solid.half_extents) + solid.radius);
  }
}

double Figure::Extent(Vec3 direction) const {
  double extent = 0;
  for (const Piece& piece : pieces) {
    extent = std::max(extent, Dot(RimOf(piece.solid, direction) - middle, direction));
  }
  return extent;
}

void Figure::DrawFutures(const Problem& problem, Sampling how, RandomStream random) {
  sampling = how;
  const Frame& frame = problem.frame();
  const Vec3 position = present.Position(0);
  problem.budget.NextShot();
  if (habits) {
    Habits::Outlook outlook = habits->Futures(sampling, random);
    futures = std::move(outlook.forecast);
    occasions = outlook.occasions;
  } else if (body.strafe) {
    const Vec3 across = problem.scene.view() == View::kSide
                            ? frame.forward
                            : frame.Facing(position - problem.launcher.Pivot(0)).side;
    futures = StrafingFutures(body, across, frame, sampling, random);
  } else {
    futures = GivenFutures(body, frame);
  }
  if (is_sampled()) horizon = sampling.horizon;
  problem.budget.Spend(8 * std::ssize(body.observations) + 16 * std::ssize(futures));
  for (auto& [weight, course] : futures) {
    if (body.collides && !problem.scene.obstacles().empty()) {
      // A future that is certain may be fired at by a far slower arc.
      StopAtWalls(problem, *this, is_sampled() ? horizon : 8 * sampling.horizon, course);
    }
    spread = std::max(spread, Distance(course.Position(0), position));
    top_speed = std::max(top_speed, course.TopSpeed(0, is_sampled() ? horizon : kMaxMagnitude));
  }
}

}  // namespace deadeye
