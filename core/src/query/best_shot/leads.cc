#include "core/src/query/best_shot/leads.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/src/solve/solver.h"

namespace deadeye {
namespace {

constexpr int kMostStarts = 20;

// A future, as the shot that is aimed at it arrives.
struct Encounter {
  double weight;
  double time;
  Vec3 position;
  Vec3 velocity;
};

class Crowd {
 public:
  Crowd(const Problem& problem, const Shot& guide, const Figure& figure, double aim_error_degrees)
      : guide_(guide), muzzle_(problem.launcher.Launch(guide).position) {
    const FlightModel model = problem.ModelOf(guide);
    arrival_ = Flight(model, problem.launcher.Launch(guide), problem.budget).At(guide.flight_time);
    range_ = Distance(muzzle_, arrival_.position);
    if (figure.futures.size() > 1) MeasureSlope(problem);
    const Vec3 heading = UnitOr(arrival_.velocity, problem.frame().forward);
    const Vec3 across = problem.scene.planar() ? Vec3{-heading.y, heading.x, 0}
                                               : problem.frame().Facing(heading).side;
    const double shake = aim_error_degrees * kRadiansPerDegree * range_;
    width_ =
        std::hypot(figure.Extent(across) + problem.projectile.radius, 1.2 * shake) + 1e-6 * range_;
    for (const auto& [weight, course] : figure.futures) {
      double time = guide.impact_time();
      for (int i = 0; i < 3; ++i) time = TimeTo(course.Position(time));
      const Course::Leg then = course.At(time);
      encounters_.push_back({weight, time, then.position, then.velocity});
    }
  }

  // The shot at a point is the guide, sheared to pass through it.
  Vec3 ApproachTo(Vec3 point) const {
    return (arrival_.velocity * guide_.flight_time + point - arrival_.position) /
           (TimeTo(point) - guide_.launch_time);
  }

  double TimeTo(Vec3 point) const {
    const double farther = range_ > 0 ? Distance(muzzle_, point) / range_ - 1 : 0;
    return guide_.launch_time + guide_.flight_time * std::clamp(1 + slope_ * farther, 0.05, 20.0);
  }

  // The weight of the futures that a shot at a point strikes, with a soft edge so that it does not
  // pay to graze them. `uphill` is a move of the point that leads to more.
  double Density(Vec3 point, Vec3* uphill = nullptr) const {
    const double time = TimeTo(point);
    const Vec3 approach = ApproachTo(point);
    double density = 0;
    double pull = 0;
    Vec3 move;
    const double scale = 1 / (width_ * width_);
    for (const auto& [weight, then, position, velocity] : encounters_) {
      const Vec3 gap = position + velocity * (time - then) - point;
      const Vec3 closing = approach - velocity;
      const double toward = Dot(gap, closing);
      const double lead = toward / (Dot(closing, closing) + 1e-300);
      const double square = (Dot(gap, gap) - toward * lead) * scale;
      const double strikes = 1 / (1 + square * square);
      density += weight * strikes;
      if (uphill == nullptr) continue;
      const double tug = weight * square * strikes * strikes;
      pull += tug;
      move += (gap - closing * lead) * tug;
    }
    if (uphill != nullptr) *uphill = pull > 0 ? move / pull : Vec3{};
    return density;
  }

  // Moves a point to a nearby peak, and gives the density there.
  double Climb(Vec3& point) const {
    Vec3 uphill;
    double density = Density(point, &uphill);
    double share = 0.5;
    for (int i = 0; i < 8 && Norm(uphill) * share > width_ / 50; ++i) {
      Vec3 further;
      const double higher = Density(point + uphill * share, &further);
      if (higher > density * 1.001) {
        point += std::exchange(uphill, further) * share;
        density = higher;
      } else {
        share /= 3;
      }
    }
    return density;
  }

  const std::vector<Encounter>& encounters() const { return encounters_; }
  double width() const { return width_; }

 private:
  // A direct shot takes longer in proportion to the range, and a lob takes less.
  void MeasureSlope(const Problem& problem) {
    constexpr double kNearer = 0.1;
    const Course nearer(Lerp(arrival_.position, muzzle_, kNearer));
    problem.budget.NextShot();
    double least = kInfinity;
    for (const Shot& shot : FindShots(problem.With(nearer)).shots) {
      const double slope = (1 - shot.impact_time() / guide_.impact_time()) / kNearer *
                           (guide_.impact_time() / guide_.flight_time);
      if (std::abs(slope) < least) least = std::abs(slope_ = slope);
    }
    slope_ = std::clamp(slope_, -3.0, 3.0);
  }

  const Shot& guide_;
  Vec3 muzzle_;
  State arrival_;
  double range_ = 0;
  double slope_ = 1;  // The share by which the flight time grows, for each share of the range.
  double width_ = 0;  // A shot that passes this near a future strikes it.
  std::vector<Encounter> encounters_;
};

}  // namespace

std::vector<Lead> FindLeads(const Problem& problem, const Shot& guide, const Figure& figure,
                            double aim_error_degrees, int most) {
  const Crowd crowd(problem, guide, figure, aim_error_degrees);
  const std::vector<Encounter>& encounters = crowd.encounters();
  std::vector<int> draws = EvenDraws(figure.futures, kMostStarts);
  draws.erase(std::unique(draws.begin(), draws.end()), draws.end());
  std::vector<std::pair<double, int>> starts;
  starts.reserve(draws.size());
  for (const int index : draws)
    starts.emplace_back(-crowd.Density(encounters[index].position), index);
  std::ranges::sort(starts);
  problem.budget.Spend((std::ssize(starts) + int64_t{8} * most) * std::ssize(encounters) / 4);

  std::vector<Lead> leads;
  std::vector<Vec3> peaks;
  for (const auto& [rank, index] : starts) {
    const Encounter& start = encounters[index];
    const auto is_near = [&](Vec3 peak) {
      return Distance(peak, start.position) < 1.5 * crowd.width();
    };
    if (std::ranges::any_of(peaks, is_near)) continue;
    Vec3 peak = start.position;
    const double chance = crowd.Climb(peak);
    const double time = peak == start.position ? start.time : crowd.TimeTo(peak);
    // The solver follows a given future exactly. A sampled one is only a hint of the crowd's
    // motion.
    leads.push_back({figure.is_sampled()
                         ? Course(peak)
                         : figure.futures[index].course.Shifted(peak - start.position),
                     time, crowd.ApproachTo(peak), chance});
    peaks.push_back(peak);
    if (std::ssize(leads) == most) break;
  }
  std::ranges::stable_sort(leads, std::greater(), &Lead::chance);
  return leads;
}

}  // namespace deadeye
