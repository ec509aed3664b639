// The allowed aims form a box of yaw, pitch and speed. Wind and inherited velocity carry a shot off
// its own yaw, so for each line through the pivot this follows, over the faces of that box, the
// curve of aims that land on the line. The reach is least and greatest where such a curve turns
// back, or where it leaves the box by an edge.
#include "core/src/query/range/danger_zone.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/src/math/constants.h"
#include "core/src/math/search.h"

namespace deadeye {
namespace {

// Every family here runs from 0 to 1. This many cells put a knot at each 7.5 degrees of a circle.
constexpr int kCells = 48;

// Simulated flights cost more, and are known to fewer digits.
double Resolution(const FiringRange& range) { return range.model().simulated() ? 1e-5 : 1e-10; }

std::vector<double> Ends(double low, double high) {
  return low == high ? std::vector{low} : std::vector{low, high};
}

// The upright plane through the pivot on one bearing, and on the opposite one.
class Line {
 public:
  Line(const FiringRange& range, double bearing)
      : range_(range),
        along_(range.scene().frame().Direction(bearing, 0)),
        across_(range.scene().frame().Direction(bearing + 90, 0)) {}

  Vec3 along() const { return along_; }
  Vec3 across() const { return across_; }
  double Along(const Landing& shot) const { return Dot(shot.position - range_.pivot(), along_); }
  double Across(const Landing& shot) const { return Dot(shot.position - range_.pivot(), across_); }

  // About how far a landing moves for each radian of aim.
  double Lever(const Landing& shot) const {
    return shot.aim.speed * shot.flight_time + range_.launcher().shooter().barrel_length;
  }

  // A distance that counts as none.
  double Slack(const Landing& shot) const {
    return (range_.model().simulated() ? 1e-7 : 1e-10) * Lever(shot) + 1e-14 * Norm(shot.position);
  }

  bool Holds(const Landing& shot) const { return std::abs(Across(shot)) <= Slack(shot); }

 private:
  const FiringRange& range_;
  Vec3 along_;
  Vec3 across_;
};

// Where `measure` passes through zero between two usable probes, if it changes sign.
std::optional<Probe> Crossing(const Line& line, Family family, const Probe& low, const Probe& high,
                              double (Line::*measure)(const Landing&) const) {
  // Snapping to zero ends the search as soon as it is near enough.
  const auto value = [&](const Landing& shot) {
    if (!shot.comes_down()) return kNoValue;
    const double distance = (line.*measure)(shot);
    return std::abs(distance) <= line.Slack(shot) ? 0 : distance;
  };
  const Sample first{low.x, value(low.landing)};
  const Sample last{high.x, value(high.landing)};
  if (!low.landing.usable() || !high.landing.usable() || first.value * last.value >= 0) {
    return std::nullopt;
  }
  Probe found;
  int tries = 0;
  FindRoot(
      [&](double x) {
        constexpr int kMaxTries = 16;  // Any more, and it jumps across zero.
        found = {x, family(x)};
        return ++tries < kMaxTries ? value(found.landing) : kNoValue;
      },
      first, last);
  if (!found.landing.usable() || value(found.landing) != 0) return std::nullopt;
  return found;
}

// A straight run of aims, such as an edge of the box. It is surveyed once, for every line.
class Edge {
 public:
  struct Corner {
    double yaw;
    double pitch;
    double speed;
  };

  Edge(const FiringRange& range, Corner from, Corner to) : range_(&range), from_(from), to_(to) {
    probes_ = Survey(range, *this, EvenKnots(0, 1, 4 * kCells), Resolution(range));
  }

  Landing operator()(double x) const {
    return range_->Land({range_->mount().Direction(std::lerp(from_.yaw, to_.yaw, x),
                                                   std::lerp(from_.pitch, to_.pitch, x)),
                         std::lerp(from_.speed, to_.speed, x)});
  }

  void AddCrossings(const Line& line, std::vector<Landing>& landings) const {
    for (size_t i = 0; i < probes_.size(); ++i) {
      const Landing& shot = probes_[i].landing;
      if (shot.usable() && line.Holds(shot)) landings.push_back(shot);
      if (i == 0) continue;
      if (const auto found = Crossing(line, *this, probes_[i - 1], probes_[i], &Line::Across)) {
        landings.push_back(found->landing);
      }
    }
  }

 private:
  const FiringRange* range_;
  Corner from_;
  Corner to_;
  std::vector<Probe> probes_;
};

std::vector<Edge> SurveyEdges(const FiringRange& range) {
  std::vector<Edge> edges;
  if (range.scene().view() == View::kSide) return edges;
  const Launcher& launcher = range.launcher();
  const double left = launcher.center_yaw_degrees() - launcher.yaw_half_width_degrees();
  const double right = launcher.center_yaw_degrees() + launcher.yaw_half_width_degrees();
  const double low = launcher.min_pitch_degrees();
  const double high = launcher.max_pitch_degrees();
  const double slow = range.least_speed();
  const double fast = range.top_speed();
  const auto add = [&](Edge::Corner from, Edge::Corner to) { edges.emplace_back(range, from, to); };
  for (const double pitch : Ends(low, high)) {
    if (std::abs(pitch) == 90 && low < high) continue;
    for (const double speed : Ends(slow, fast)) add({left, pitch, speed}, {right, pitch, speed});
  }
  if (launcher.yaw_half_width_degrees() == 180) return edges;
  for (const double yaw : Ends(left, right)) {
    if (low < high) {
      for (const double speed : Ends(slow, fast)) add({yaw, low, speed}, {yaw, high, speed});
    }
    if (slow < fast) {
      for (const double pitch : Ends(low, high)) add({yaw, pitch, slow}, {yaw, pitch, fast});
    }
  }
  return edges;
}

// Runs of yaw at the top speed, at pitches close together.
std::vector<Edge> SurveyRungs(const FiringRange& range) {
  const Launcher& launcher = range.launcher();
  const double center = launcher.center_yaw_degrees();
  const double half_width = launcher.yaw_half_width_degrees();
  std::vector<Edge> rungs;
  for (const double pitch :
       EvenKnots(launcher.min_pitch_degrees(), launcher.max_pitch_degrees(), kCells)) {
    rungs.emplace_back(range, Edge::Corner{center - half_width, pitch, range.top_speed()},
                       Edge::Corner{center + half_width, pitch, range.top_speed()});
  }
  return rungs;
}

// The aims on one face of the box that land on a line. At one speed, x is the angle in the line's
// plane, once round from straight down; at one pitch, it is the speed along the line. Either way
// the aim leans across the line by just enough, which unlike its yaw nearly always has one answer.
class Curve {
 public:
  Curve(const FiringRange& range, const Line& line, double speed, std::optional<double> pitch)
      : range_(range), line_(line), speed_(speed), pitch_(pitch) {}

  // The secant method, from the lean of the last call. Drift over lever is nearly linear in it.
  Landing Land(double x) {
    constexpr int kMaxTries = 10;
    Sample last;
    double lean = lean_;
    for (int i = 0; i < kMaxTries; ++i) {
      strained_ |= std::abs(lean) > 0.9;
      const Landing shot = range_.Land(AimAt(x, lean));
      if (!shot.comes_down()) return shot;
      if (line_.Holds(shot)) {
        lean_ = lean;
        return shot;
      }
      const Sample now{lean, line_.Across(shot) / line_.Lever(shot)};
      const double slope = i == 0 ? 1 : (now.value - last.value) / (now.x - last.x);
      lean = std::clamp(lean - now.value / slope, -1.0, 1.0);
      if (!std::isfinite(now.value) || std::isnan(lean) || lean == now.x) break;
      last = now;
    }
    return {};
  }

  // Whether the drift took nearly all the weapon has to cancel. The curve may then shrink to a loop
  // that x does not go round.
  bool strained() const { return strained_; }

  // The x of an aim, if it is on this face.
  std::optional<double> Locate(const Aim& aim) const {
    const Frame& frame = range_.scene().frame();
    const double along = Dot(aim.direction, line_.along());
    if (!pitch_) {
      if (aim.speed != speed_) return std::nullopt;
      return 0.5 - Atan2Degrees(along, frame.Height(aim.direction)) / 360;
    }
    if (std::abs(mount_.PitchDegrees(aim.direction) - *pitch_) > 1e-9) return std::nullopt;
    return (1 + Dot(aim.direction, mount_.forward) / CosDegrees(*pitch_) * aim.speed / speed_) / 2;
  }

 private:
  Aim AimAt(double x, double lean) const {
    const Vec3 up = range_.scene().frame().up;
    if (!pitch_) {
      const Vec3 in_plane = line_.along() * SinDegrees(360 * x) - up * CosDegrees(360 * x);
      return {line_.across() * lean + in_plane * std::sqrt(1 - lean * lean), speed_};
    }
    const Vec3 ground = mount_.forward * (2 * x - 1) + mount_.side * lean;
    return {UnitOr(ground, mount_.forward) * CosDegrees(*pitch_) + mount_.up * SinDegrees(*pitch_),
            speed_ * Norm(ground)};
  }

  const FiringRange& range_;
  const Line& line_;
  Frame mount_ = range_.mount().Facing(line_.along());
  double speed_;
  std::optional<double> pitch_;
  double lean_ = 0;
  bool strained_ = false;
};

// Adds a curve's extremes to `landings`, which holds those on the edges of the box.
void AddExtremes(const FiringRange& range, const Line& line, Curve& curve, bool both_ways,
                 std::vector<Landing>& landings) {
  const auto family = [&](double x) { return curve.Land(x); };
  const double resolution = Resolution(range);
  std::vector<Probe> probes = Survey(range, family, EvenKnots(0, 1, kCells), resolution);
  for (const Landing& shot : landings) {
    if (const auto x = curve.Locate(shot.aim)) probes.push_back({*x, shot});
  }
  std::ranges::stable_sort(probes, {}, &Probe::x);

  for (size_t i = 1; i < probes.size(); ++i) {
    const auto on_pivot = Crossing(line, family, probes[i - 1], probes[i], &Line::Along);
    if (on_pivot) landings.push_back(on_pivot->landing);
  }
  for (const Probe& probe : probes) {
    if (probe.landing.usable()) landings.push_back(probe.landing);
  }
  const bool reaches_pivot = std::ranges::any_of(landings, [&](const Landing& shot) {
    return std::abs(line.Along(shot)) <= line.Slack(shot);
  });

  for (const double side : Ends(1, both_ways ? -1 : 1)) {
    for (const double outward : Ends(1, reaches_pivot ? 1 : -1)) {
      const auto score = [&](const Landing& shot) {
        const double reach = side * line.Along(shot);
        return reach > line.Slack(shot) ? outward * reach : kNoValue;
      };
      if (const auto best = Highest(range, family, probes, resolution, score)) {
        landings.push_back(best->landing);
      }
    }
  }
}

// Usable landings on a line, the nearest and the farthest among them. The first line that needs
// `rungs` fills them in.
std::vector<Landing> LandingsOn(const FiringRange& range, double bearing, bool both_ways,
                                const std::vector<Edge>& edges, std::vector<Edge>& rungs) {
  const Line line(range, bearing);
  const Launcher& launcher = range.launcher();
  const std::vector<double> speeds = Ends(range.least_speed(), range.top_speed());
  const std::vector<double> pitches =
      Ends(launcher.min_pitch_degrees(), launcher.max_pitch_degrees());

  range.NextSearch();
  std::vector<Landing> landings;
  for (const Edge& edge : edges) edge.AddCrossings(line, landings);
  if (range.scene().view() == View::kSide) {  // Its edges are single aims.
    for (const double speed : speeds) {
      for (const double pitch : pitches) {
        for (const double yaw : {0, 180}) {
          const Landing shot = range.Land({range.mount().Direction(yaw, pitch), speed});
          if (shot.usable()) landings.push_back(shot);
        }
      }
    }
  }
  for (const double speed : speeds) {
    if (pitches.size() == 1) break;
    Curve curve(range, line, speed, std::nullopt);
    AddExtremes(range, line, curve, both_ways, landings);
    if (speed != range.top_speed() || !curve.strained()) continue;
    if (rungs.empty()) rungs = SurveyRungs(range);
    range.NextSearch();
    for (const Edge& rung : rungs) rung.AddCrossings(line, landings);
  }
  for (const double pitch : pitches) {
    if (speeds.size() == 1 || std::abs(pitch) == 90) continue;
    Curve curve(range, line, range.top_speed(), pitch);
    AddExtremes(range, line, curve, both_ways, landings);
  }
  return landings;
}

// A landing on the pivot lies on every bearing, so it alone does not make one count.
void AddReach(const FiringRange& range, double bearing, const std::vector<Landing>& landings,
              std::vector<Reach>& zone) {
  const Line line(range, bearing);
  Reach reach{.bearing_degrees = bearing, .least_reach = kInfinity};
  for (const Landing& shot : landings) {
    const double along = std::abs(line.Along(shot)) <= line.Slack(shot) ? 0 : line.Along(shot);
    if (along >= 0 && along < reach.least_reach) {
      reach.least_reach = along;
      reach.nearest_point = shot.position;
    }
    if (along > reach.greatest_reach) {
      reach.greatest_reach = along;
      reach.farthest_point = shot.position;
    }
  }
  if (reach.greatest_reach > 0) zone.push_back(reach);
}

}  // namespace

std::vector<Reach> DangerZone(const FiringRange& range, int bearings) {
  if (range.scene().view() == View::kSide) bearings = 2;
  const std::vector<Edge> edges = SurveyEdges(range);
  std::vector<Edge> rungs;
  const bool paired = bearings % 2 == 0;
  const int lines = paired ? bearings / 2 : bearings;
  std::vector<Reach> zone;
  for (int i = 0; i < lines && !range.budget().exhausted(); ++i) {
    const double bearing = 360.0 * i / bearings;
    const std::vector<Landing> landings = LandingsOn(range, bearing, paired, edges, rungs);
    AddReach(range, bearing, landings, zone);
    if (paired) AddReach(range, 360.0 * (i + lines) / bearings, landings, zone);
  }
  std::ranges::sort(zone, {}, &Reach::bearing_degrees);
  return zone;
}

}  // namespace deadeye
