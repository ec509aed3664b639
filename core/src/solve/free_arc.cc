// The best shot lies at a break in a branch: an end, a turn of what is preferred, or the edge of a
// limit. Between two breaks the shots only get worse, so past an obstacle it is the first that is
// clear.
#include "core/src/solve/free_arc.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "core/src/math/search.h"
#include "core/src/solve/constraint.h"
#include "core/src/solve/fast_paths.h"
#include "core/src/solve/judge.h"
#include "core/src/solve/shot_family.h"
#include "core/src/solve/turret_branches.h"

namespace deadeye {
namespace {

// Enough to rank shots, and to tell on which side of an obstacle one passes.
constexpr double kRoughly = 1e-4;

struct Break {
  size_t branch;
  double place;
  Member member;
  bool exact = true;
};

// What a shot must get past.
enum class Rules { kSpeeds, kLimits, kLimitsAndObstacles };

// A shot and what is wrong with it. Between two different faults there may be a usable gap.
struct Trial {
  static constexpr int kUsable = 0;
  static constexpr int kOffBranch = -1;  // It does not hit, or the launcher cannot make it.
  static constexpr int kCapped = 1;
  static constexpr int kBlocked = 2;  // Plus the obstacle.

  double place = 0;
  Shot shot;
  int fault = kUsable;
  bool is_blocked_at_end = false;
};

class FreeSearch {
 public:
  explicit FreeSearch(const Problem& problem)
      : problem_(problem),
        speeds_{FlownSpeeds(problem, problem.constraint.speeds).slowest,
                problem.constraint.speeds.fastest},
        least_speed_(problem.constraint.preference == Preference::kLeastSpeed),
        family_(problem, speeds_) {}

  Found Run() {
    // The speed needed falls from infinity, so the soonest shot is the first at full strength.
    if (!least_speed_ && !problem_.launcher.turns()) {
      const auto strongest = Constraint::Of(FixedSpeed{speeds_.fastest});
      const Problem fixed = problem_.With(*strongest);
      const std::optional<Found> all = FastShots(fixed);
      const std::optional<Shot> first = !all                 ? SoonestShot(fixed)
                                        : all->shots.empty() ? std::nullopt
                                                             : std::optional(all->shots[0]);
      if (first && Judge(problem_, *first).IsUsable() && !problem_.budget.exhausted()) {
        return {{*first}};
      }
    }
    span_ = problem_.constraint.Span(problem_);
    AddBranch({SearchTimes(problem_, problem_.delay(), span_, 4)});
    if (family_.shooting().lost()) AddEdgesOfHoles();
    Found found{Pick()};
    const ShotList first_pick = usable_ && !problem_.budget.exhausted() ? found.shots : ShotList{};

    const ShotFamily::Doubt doubt = family_.doubt();
    const Shot bar = usable_ ? found.shots[0] : Shot{.launch_time = kNever, .speed = kInfinity};
    if (least_speed_ ? doubt.speed < bar.speed : doubt.impact_time < bar.impact_time()) {
      const auto excess = [&](const Member& member) {
        const double worse = !usable_ ? -kInfinity
                             : least_speed_
                                 ? (member.speed - bar.speed) * member.reach
                                 : (member.impact_time() - bar.impact_time()) * bar.speed;
        return std::max(problem_.constraint.Excess(problem_, member), worse);
      };
      const TimeSpan span = UntilOnlyWorse(problem_, span_);
      for (Branch& branch : TurretBranches(family_, span, excess)) AddBranch(std::move(branch));
      found.shots = Pick();
    }
    found.search = family_.SearchOf(span_, !found.shots.empty());
    if (problem_.budget.exhausted()) {
      found.shots = first_pick;
    } else if (!found.shots.empty() && IsEverSlower(found.shots[0])) {
      found = {.search = Search::kNoLeastSpeed};
    }
    return found;
  }

 private:
  bool IsBetter(const Shot& a, const Shot& b) const {
    if (least_speed_ && a.speed != b.speed) return a.speed < b.speed;
    return a.impact_time() < b.impact_time();
  }

  // Whether the speed still falls, or has levelled off, where the search ends of its own accord.
  bool IsEverSlower(const Shot& best) {
    if (!least_speed_ || best.speed == speeds_.slowest ||
        span_.last == MaxFlightTime(problem_.projectile) ||
        family_.At(span_.last, kRoughly).speed > 2 * best.speed) {
      return false;
    }
    const Trial last = Try(0, span_.last, Rules::kLimits, Accuracy::kExact);
    return last.fault == Trial::kUsable && last.shot.speed <= best.speed * (1 + 10 * kRounding);
  }

  // Adds a break wherever `measure` crosses zero. A root is a hair to either side of its limit, so
  // `settle` puts it on the limit.
  template <class Settle>
  void AddCrossings(size_t branch, ShotFamily::Measure measure, Settle settle) {
    constexpr double kJump = 3e-7;
    family_.Crossings(branches_[branch], measure, [&](double place, Member& member) {
      if (std::abs(measure(member)) <= kJump * member.size + member.noise) settle(member);
      breaks_.push_back({branch, place, member});
    });
  }

  void AddSpeedEdges(size_t branch, double speed) {
    if (branch == 0) {
      const auto fixed = Constraint::Of(FixedSpeed{speed});
      if (const std::optional<Found> found = FastShots(problem_.With(*fixed))) {
        for (const Shot& shot : found->shots)
          breaks_.push_back({0, shot.flight_time, {shot, true}});
        // The family itself ends at the top speed.
        if (problem_.model.top_speed == kInfinity) return;
      }
    }
    const auto edge = [&](const Member& member) {
      return std::min(speed, family_.shooting().Fastest(member));
    };
    AddCrossings(
        branch, [&](const Member& member) { return (member.speed - edge(member)) * member.reach; },
        [&](Member& member) { member.speed = edge(member); });
  }

  void AddBranch(Branch added) {
    const size_t index = branches_.size();
    const Branch& branch = branches_.emplace_back(std::move(added));
    const size_t first_break = breaks_.size();
    for (const double end : {branch.knots.front(), branch.knots.back()}) {
      breaks_.push_back({index, end, family_.At(branch, end, 100 * kRoughly), false});
    }
    if (branch.patch) {
      AddCrossings(index, [](const Member& member) { return member.margin; }, [](Member&) {});
      const bool has_shots = std::any_of(
          breaks_.begin() + static_cast<int>(first_break), breaks_.end(), [](const Break& end) {
            return end.member.margin > -(end.member.error + 1e-6 * end.member.size);
          });
      if (!has_shots) {
        breaks_.resize(first_break);
        return branches_.pop_back();
      }
    }
    if (speeds_.fastest < kInfinity) AddSpeedEdges(index, speeds_.fastest);
    if (index == 0) DropWhatIsTooLate();
    // A barrel or thrust can carry a shot so far that it needs no speed at all.
    const bool carried = problem_.shooter().barrel_length > 0 || problem_.model.MostThrust() > 0;
    if (speeds_.slowest < speeds_.fastest && (speeds_.slowest > 0 || carried)) {
      AddSpeedEdges(index, speeds_.slowest);
    }
    if (!least_speed_ && !problem_.launcher.turns()) return;
    // With no edge, and both ends too fast, nothing on the branch is slow enough.
    const auto is_too_fast = [&](const Break& end) {
      return (end.member.speed - speeds_.fastest) * end.member.reach > end.member.error;
    };
    if (breaks_.size() == first_break + 2 && !family_.shooting().lost() &&
        std::ranges::all_of(std::span(breaks_).last(2), is_too_fast)) {
      return;
    }
    const auto add = [&](double place, Member& member) {
      breaks_.push_back({index, place, member});
    };
    const Preference preference = *problem_.constraint.preference;
    if (branch.patch || !least_speed_) return family_.Turns(branch, preference, add);
    TimeSpan span = UntilOnlyWorse(problem_, span_);
    span.last = std::min(span.last, branch.knots.back());
    family_.Turns({SearchTimes(problem_, problem_.delay(), span, 4)}, preference, add);
  }

  // Past the last shot at full strength, every member needs more. The breaks so far are the first
  // branch's two ends, and those shots.
  void DropWhatIsTooLate() {
    constexpr double kMargin = 1.1;
    if (breaks_.size() < 4 || breaks_[1].member.hits || family_.shooting().lost()) return;
    double last = 0;
    for (const Break& edge : std::span(breaks_).subspan(2)) last = std::max(last, edge.place);
    TimeSpan span = span_;
    span.last = std::min(span.last, kMargin * last);
    if (family_.At(span.last, kRoughly).hits) return;
    branches_[0].knots = SearchTimes(problem_, problem_.delay(), span, 4);
  }

  // Newton's method may lose launches at a top speed, or slow ones that thrust steers wildly. The
  // best shot may then lie at the edge of that hole in the family.
  void AddEdgesOfHoles() {
    constexpr int kHalvings = 10;
    const auto member_at = [&](double time) { return ShotFamily(problem_, speeds_).At(time); };
    const auto is_found = [&](double time) {
      // A launch that is all but lost flies another way in other steps.
      constexpr double kSameFlight = 1e-7;
      const Member member = member_at(time);
      return member.hits && Judge(problem_, member).MissDistance() <= kSameFlight * member.size;
    };
    const Budget& budget = problem_.budget;
    const int64_t last_step = budget.spent() + budget.limits().steps_per_shot / 8;
    double before = span_.first;
    bool was_found = false;
    for (const double time : SearchTimes(problem_, problem_.delay(), span_, 1.25)) {
      if (budget.spent() > last_step) break;
      if (is_found(time) != was_found) {
        const double edge = was_found ? FindEdge(is_found, before, time, kHalvings)
                                      : FindEdge(is_found, time, before, kHalvings);
        breaks_.push_back({0, edge, member_at(edge)});
        was_found = !was_found;
      }
      before = time;
    }
  }

  void AddLimitEdges(size_t branch) {
    const Launcher& launcher = problem_.launcher;
    if (launcher.max_speed() < speeds_.fastest) AddSpeedEdges(branch, launcher.max_speed());
    const auto add = [&](double degrees, bool yaws) {
      const double sine = SinDegrees(degrees);
      const double cosine = CosDegrees(degrees);
      const auto past_limit = [&](const Member& member) {
        const Frame mount = launcher.Mount(member.launch_time);
        const Vec3 aim = member.direction;
        return member.length * (yaws
                                    ? Dot(aim, mount.side) * cosine - Dot(aim, mount.forward) * sine
                                    : mount.Height(aim) * cosine - Norm(mount.Ground(aim)) * sine);
      };
      AddCrossings(branch, past_limit, [&](Member& member) {
        constexpr double kHair = 1e-6;
        const Vec3 allowed = launcher.NearestAllowed(member).value_or(member.direction);
        if (Distance(allowed, member.direction) < kHair) member.direction = allowed;
      });
    };
    for (const auto& limit :
         {problem_.shooter().min_pitch_degrees, problem_.shooter().max_pitch_degrees}) {
      if (limit && std::abs(*limit) < 90) add(*limit, false);
    }
    if (const double half_width = launcher.yaw_half_width_degrees(); half_width < 180) {
      for (const double side : {-1, 1})
        add(launcher.center_yaw_degrees() + side * half_width, true);
    }
  }

  ShotList Pick() {
    usable_ = false;
    const std::optional<Shot> ideal = Best(Rules::kSpeeds);
    if (!ideal) return {};
    Judge judge(problem_, *ideal);
    const bool breaks_limit = judge.BrokenLimit().has_value();
    usable_ = !breaks_limit && !judge.Blocker();
    if (usable_) return {*ideal};
    for (; limited_branches_ < branches_.size(); ++limited_branches_)
      AddLimitEdges(limited_branches_);
    const std::optional<Shot> allowed = breaks_limit ? Best(Rules::kLimits) : ideal;
    if (!allowed) return {*ideal};
    usable_ = breaks_limit && !Judge(problem_, *allowed).Blocker();
    if (usable_) return {*allowed, *ideal};
    const std::optional<Shot> clear = Best(Rules::kLimitsAndObstacles);
    usable_ = clear.has_value();
    return clear ? ShotList{*clear, *allowed} : ShotList{*allowed};
  }

  std::optional<Shot> Best(Rules rules) {
    std::ranges::sort(breaks_, {},
                      [](const Break& end) { return std::tie(end.branch, end.place); });
    std::vector<size_t> order(breaks_.size());
    for (size_t i = 0; i < order.size(); ++i) order[i] = i;
    std::erase_if(order, [&](size_t i) { return std::isnan(breaks_[i].member.speed); });
    std::ranges::stable_sort(
        order, [&](size_t a, size_t b) { return IsBetter(breaks_[a].member, breaks_[b].member); });

    std::optional<Shot> best;
    const auto offer = [&](const Shot& shot) {
      if (!best || IsBetter(shot, *best)) best = shot;
    };
    for (const size_t i : order) {
      Break& from = breaks_[i];
      if (best && !IsBetter(from.member, *best)) {
        // A rough end may turn out a little better than it looks.
        if (from.exact || from.member.speed > 1.05 * best->speed || !least_speed_) continue;
      }
      if (!from.exact && from.member.hits) {
        from.member = family_.At(branches_[from.branch], from.place);
        from.exact = true;
      }
      const Trial start = Try(from.place, from.member, rules, Accuracy::kExact);
      if (start.fault == Trial::kUsable) offer(start.shot);
      if (start.fault <= Trial::kUsable) continue;
      for (const size_t j : {i - 1, i + 1}) {
        if (j >= breaks_.size() || breaks_[j].branch != from.branch ||
            IsBetter(breaks_[j].member, from.member))
          continue;
        if (const auto shot = FirstUsable(start, breaks_[j], rules)) offer(*shot);
      }
    }
    return best;
  }

  Trial Try(double place, const Member& member, Rules rules, Accuracy accuracy) const {
    problem_.budget.Spend(2);
    Trial trial{place, member, Trial::kOffBranch};
    if (!member.hits || member.speed < speeds_.slowest ||
        member.speed > std::min(speeds_.fastest, kMaxMagnitude) ||
        (rules != Rules::kSpeeds && problem_.launcher.BrokenLimit(member))) {
      return trial;
    }
    trial.fault = Trial::kUsable;
    if (rules == Rules::kSpeeds) return trial;
    const Problem problem = problem_.With(std::max(accuracy, problem_.accuracy));
    Judge judge(problem, member);
    if (judge.BrokenLimit()) {
      trial.fault = Trial::kCapped;
    } else if (const auto contact = rules == Rules::kLimits ? std::nullopt : judge.Blocker()) {
      trial.fault = Trial::kBlocked + contact->obstacle_index;
      trial.is_blocked_at_end = contact->time > 0.99 * member.flight_time;
    }
    return trial;
  }

  Trial Try(size_t branch, double place, Rules rules, Accuracy accuracy) {
    const bool rough = accuracy == Accuracy::kRough && problem_.model.simulated();
    return Try(place, family_.At(branches_[branch], place, rough ? kRoughly : 0), rules, accuracy);
  }

  bool EndsInside(const Shot& shot) const {
    const double time = shot.impact_time();
    return !problem_.scene.obstacles()
                .Near(problem_.course.Position(time), 0, {time, problem_.ignored()},
                      problem_.budget)
                .empty();
  }

  // Walks from the best end, in steps that grow, since the answer is most often near it.
  std::optional<Shot> FirstUsable(const Trial& start, const Break& end, Rules rules) {
    const double length = std::log(end.place / start.place);
    const double change = std::abs(std::log(end.member.flight_time / start.shot.flight_time)) +
                          2 * Distance(end.member.direction, start.shot.direction);
    const int steps = length == 0 ? 0 : static_cast<int>(std::fmin(64, 4 + 8 * change));
    Trial last = start;
    for (int i = 1; i <= steps && !problem_.budget.exhausted(); ++i) {
      // Just short of the end, which may be the edge of a limit.
      const double share = 0.9999 * i / steps;
      const Trial next =
          Try(end.branch, start.place * std::exp(length * share * share), rules, Accuracy::kRough);
      if (next.fault == Trial::kOffBranch) break;
      if (const auto shot = FirstUsable(end.branch, last, next, rules)) return shot;
      last = next;
    }
    return std::nullopt;
  }

  // Bisects each change of fault after `bad`. A shot on the very edge would graze the obstacle or
  // round past the cap, so it stands back a little.
  std::optional<Shot> FirstUsable(size_t branch, const Trial& bad, const Trial& next, Rules rules) {
    if (bad.fault == next.fault || problem_.budget.exhausted()) return std::nullopt;
    const bool blocked = std::max(bad.fault, next.fault) >= Trial::kBlocked;
    const double gap = next.place - bad.place;
    const double margin = next.place * (blocked ? 1e-5 : problem_.model.simulated() ? 1e-7 : 1e-11);
    if (!(std::abs(gap) >= margin)) {
      if (next.fault != Trial::kUsable) return std::nullopt;
      const std::vector<double>& knots = branches_[branch].knots;
      const auto stand_back = [&](double margins) {
        const double place = next.place + std::copysign(margins * margin, gap);
        return Try(branch, std::clamp(place, knots.front(), knots.back()), rules, Accuracy::kExact);
      };
      // A sweep forgives a target that is just inside a surface, but one that comes out is better.
      for (int margins = 10; bad.is_blocked_at_end && margins <= 1000; margins *= 3) {
        const Trial safer = stand_back(margins);
        if (safer.fault == Trial::kUsable && !EndsInside(safer.shot)) return safer.shot;
      }
      // A rough flight may have put the edge a little too near.
      for (const double margins : {1.0, 0.0, 10.0, 100.0, 1e3, 1e4}) {
        const Trial safer = stand_back(margins);
        if (safer.fault == Trial::kUsable) return safer.shot;
      }
      return std::nullopt;
    }
    // Between two faults, only a rough look is worth its cost until a gap shows.
    const bool close = std::abs(gap) < 20 * kRoughly * next.place && next.fault == Trial::kUsable;
    const Trial middle =
        Try(branch, next.place - gap / 2, rules, close ? Accuracy::kExact : Accuracy::kRough);
    const std::optional<Shot> shot = FirstUsable(branch, bad, middle, rules);
    return shot ? shot : FirstUsable(branch, middle, next, rules);
  }

  const Problem& problem_;
  SpeedBounds speeds_;
  bool least_speed_;
  ShotFamily family_;
  TimeSpan span_;
  std::vector<Branch> branches_;  // The first is by flight time.
  size_t limited_branches_ = 0;   // How many have their limits' edges among the breaks.
  std::vector<Break> breaks_;
  bool usable_ = false;  // Whether the last pick was.
};

}  // namespace

Found BestShots(const Problem& problem) { return FreeSearch(problem).Run(); }

}  // namespace deadeye
