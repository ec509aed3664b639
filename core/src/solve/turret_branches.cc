// A turret is ready when its slower axis arrives, so the family lies where one of four slews has no
// lag. A lag is smooth in launch time and flight time, even where the aim whips round. This divides
// that plane until each slew's lag is clear of zero, or only rises or only falls.
#include "core/src/solve/turret_branches.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <deque>

#include "core/src/math/search.h"
#include "core/src/solve/constraint.h"

namespace deadeye {
namespace {

constexpr std::array<Slew, 4> kSlews{
    {{&Angles::yaw, 1}, {&Angles::yaw, -1}, {&Angles::pitch, 1}, {&Angles::pitch, -1}}};
constexpr int kMostDepth = 8;
constexpr int kShareOfWork = 2;  // Dividing takes at most half of a shot's work.
constexpr double kTolerance = 3e-3;
// Between three samples, a function strays from their line by less than this many times the bend.
constexpr double kBendMargin = 2.2;

struct Point {
  double launch_time;
  double flight_time;
  double excess;
  double lateness;
  double error;
  double ground;  // The throw's distance from the yaw axis.
  Vec3 throw_vector;
  std::array<double, kSlews.size()> lags;
};

// Three by three values, by launch time and then by flight time.
class Grid {
 public:
  template <class Value>
  Grid(const std::array<Point, 9>& points, Value value) {
    std::ranges::transform(points, values_.begin(), value);
  }

  // Whether it is surely above zero, or with a `sign` of -1, below.
  bool StaysClear(double sign, double error) const {
    const double margin = kBendMargin * std::max(Bend(kLaunch), Bend(kFlight)) + error;
    return std::ranges::all_of(values_, [&](double value) { return sign * value > margin; });
  }
  bool AvoidsZero(double error) const { return StaysClear(1, error) || StaysClear(-1, error); }

  // The mean change across the grid, in steps of `stride`.
  double Change(size_t stride) const {
    double sum = 0;
    for (size_t line = 0; line < 3; ++line) sum += At(stride, line, 2) - At(stride, line, 0);
    return sum / 3;
  }

  // The stride of the way that it changes most.
  size_t Steepest() const {
    return std::abs(Change(kFlight)) > std::abs(Change(kLaunch)) ? kFlight : kLaunch;
  }

  // Along that way.
  bool IsMonotonic() const {
    const size_t stride = Steepest();
    const double change = Change(stride);
    for (size_t line = 0; line < 3; ++line) {
      for (size_t i = 0; i < 2; ++i) {
        const double step = At(stride, line, i + 1) - At(stride, line, i);
        // Less even steps could come from a curve that turns back near one end.
        const double whole = At(stride, line, 2) - At(stride, line, 0);
        if (!(step / change > 0.2 && step / whole > 0.35)) return false;
      }
    }
    return true;
  }

  static constexpr size_t kLaunch = 3;
  static constexpr size_t kFlight = 1;

 private:
  double At(size_t stride, size_t line, size_t i) const {
    return values_[line * (kLaunch + kFlight - stride) + i * stride];
  }

  double Bend(size_t stride) const {
    double bend = 0;
    for (size_t line = 0; line < 3; ++line) {
      const double chord = (At(stride, line, 0) + At(stride, line, 2)) / 2;
      bend = std::max(bend, std::abs(At(stride, line, 1) - chord));
    }
    return bend;
  }

  std::array<double, 9> values_{};
};

class Division {
 public:
  Division(ShotFamily& family, ShotFamily::Measure excess)
      : family_(family), problem_(family.problem()), excess_(excess) {
    // A little past each end, so that a root there lies inside.
    constexpr double kOverrun = 1.001;
    for (size_t i = 0; i < kSlews.size(); ++i) {
      const Angles turn = problem_.launcher.LongestTurn(kSlews[i].sense);
      ends_[i] = problem_.delay() + kOverrun * problem_.launcher.TimesFor(turn).*kSlews[i].axis;
    }
  }

  std::vector<Branch> Run(const TimeSpan& span) && {
    std::vector<double> launches{problem_.delay()};
    for (const double end : ends_)
      launches.insert(launches.end(), {(problem_.delay() + end) / 2, end});
    std::ranges::sort(launches);
    // Of launch times that are close together, the last will do.
    for (size_t i = launches.size() - 1; i-- > 1;) {
      const double turn = launches[i] - problem_.delay();
      if (turn == 0 || turn > 0.7 * (launches[i + 1] - problem_.delay()))
        launches.erase(launches.begin() + static_cast<int>(i));
    }
    // A fixed flight time leaves one row of cells, which can afford to be much finer.
    for (size_t i = launches.size() - 1; i > 0 && problem_.constraint.flight_time; --i) {
      const std::vector<double> finer = EvenKnots(launches[i - 1], launches[i], 8);
      launches.insert(launches.begin() + static_cast<int>(i), finer.begin() + 1, finer.end() - 1);
    }
    std::vector<Point> before;
    for (const double flight_time : SearchTimes(problem_, problem_.delay(), span, 3)) {
      std::vector<Point> row;
      row.reserve(launches.size());
      for (const double launch_time : launches) row.push_back(PointAt(launch_time, flight_time));
      for (size_t i = 1; i < before.size(); ++i) {
        cells_.push_back({{before[i - 1], row[i - 1], before[i], row[i]}, Slews().set(), 0});
      }
      before = std::move(row);
    }
    // The largest cells go first, so that one patch of the plane where the launches jump about
    // cannot use up the work that the rest needs.
    const Budget& budget = problem_.budget;
    const int64_t last_step = budget.spent() + budget.limits().steps_per_shot / kShareOfWork;
    for (; !cells_.empty() && budget.spent() < last_step && !budget.exhausted();
         cells_.pop_front()) {
      Visit(cells_.front());
    }
    if (!cells_.empty()) family_.GiveUpSome();
    return std::move(branches_);
  }

 private:
  using Slews = std::bitset<kSlews.size()>;

  struct Cell {
    std::array<Point, 4> corners;
    Slews slews;  // Those that are still open in it.
    int depth;
  };

  Point PointAt(double launch_time, double flight_time) {
    const bool was_lost = family_.shooting().lost();
    const Member member = family_.Launched(launch_time, flight_time, kTolerance);
    const double excess = excess_(member);
    // A launch that is lost this far from the condition hides no shot.
    if (!was_lost && std::abs(excess) > member.size / 4) family_.ForgetFailures();
    Point point{launch_time,
                flight_time,
                excess,
                problem_.launcher.ReadyTime(member) - launch_time,
                member.error,
                member.length * Norm(problem_.launcher.Mount(launch_time).Ground(member.direction)),
                member.direction * member.length};
    for (size_t i = 0; i < kSlews.size(); ++i) {
      if (ends_[i] > problem_.delay()) point.lags[i] = family_.Lag(kSlews[i], member);
    }
    problem_.budget.Spend(4);
    return point;
  }

  // Whether the aim could pass the yaw axis within the cell.
  static bool Swings(const std::array<Point, 9>& points) {
    return !std::ranges::all_of(points, [&](const Point& point) {
      const Vec3 change = point.throw_vector / Norm(point.throw_vector) -
                          points[4].throw_vector / Norm(points[4].throw_vector);
      return Norm(change) * Norm(point.throw_vector) + 10 * point.error < point.ground;
    });
  }

  // Away from the yaw axis, the time to turn is smooth enough to rule a cell out by itself.
  static bool IsNeverReady(const std::array<Point, 9>& points) {
    return !Swings(points) &&
           Grid(points, &Point::lateness)
               .AvoidsZero(0.05 * (points[8].launch_time - points[0].launch_time));
  }

  void Visit(Cell cell) {
    auto& [corners, slews, depth] = cell;
    const Point& first = corners[0];
    const Point& last = corners[3];
    std::array<Point, 9> points;
    double error = 0;
    for (size_t i = 0; i < points.size(); ++i) {
      const size_t launch = i / 3;
      const size_t flight = i % 3;
      points[i] = launch != 1 && flight != 1
                      ? corners[launch + flight / 2]
                      : PointAt(std::lerp(first.launch_time, last.launch_time,
                                          0.5 * static_cast<double>(launch)),
                                std::lerp(first.flight_time, last.flight_time,
                                          0.5 * static_cast<double>(flight)));
      error = std::max(error, points[i].error);
    }
    const Grid excess(points, &Point::excess);
    if (excess.StaysClear(1, error) ||
        (!problem_.constraint.preference && excess.StaysClear(-1, error)) || IsNeverReady(points)) {
      return;
    }
    for (size_t i = 0; i < kSlews.size(); ++i) {
      if (!slews[i]) continue;
      const Grid lag(points, [&](const Point& point) { return point.lags[i]; });
      slews.reset(i);
      if (first.launch_time >= ends_[i] || lag.AvoidsZero(error)) continue;
      // A solved gravity puts creases in the aim, but not in the speed over the ground.
      const bool follows_condition = problem_.constraint.solves_gravity && excess.IsMonotonic();
      const Grid& level = follows_condition ? excess : lag;
      const size_t across = level.Steepest();
      if (depth < (Swings(points) ? 3 : 1) || (depth < kMostDepth && !level.IsMonotonic())) {
        slews.set(i);
      } else if (std::isnormal(level.Change(across))) {
        branches_.push_back({{1, 2},
                             Patch{kSlews[i], first.launch_time, last.launch_time,
                                   first.flight_time, last.flight_time, across == Grid::kFlight,
                                   level.Change(across), follows_condition}});
      }
    }
    if (slews.none()) return;
    for (const size_t i : {0, 1, 3, 4}) {
      cells_.push_back(
          {{points[i], points[i + 1], points[i + 3], points[i + 4]}, slews, depth + 1});
    }
  }

  ShotFamily& family_;
  const Problem& problem_;
  ShotFamily::Measure excess_;
  std::array<double, kSlews.size()> ends_{};  // The latest launch time that each slew can give.
  std::deque<Cell> cells_;
  std::vector<Branch> branches_;
};

}  // namespace

std::vector<Branch> TurretBranches(ShotFamily& family, const TimeSpan& span,
                                   ShotFamily::Measure excess) {
  // The target may pass right by the muzzle while the turret turns.
  TimeSpan from_launch = span;
  if (!family.problem().constraint.flight_time) from_launch.first = 0.01 * span.smooth_until;
  family.ForgetFailures();
  return Division(family, excess).Run(from_launch);
}

}  // namespace deadeye
