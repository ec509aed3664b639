#include "core/src/solve/free_modes.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "core/src/math/constants.h"
#include "core/src/solve/fixed_modes.h"
#include "core/src/solve/time_span.h"

namespace deadeye {
namespace {

// A run of flight times over which the speed is in range, and only rises or only falls.
struct Stretch {
  Shot best;
  Shot worst;
};

// What a shot must get past.
enum class Rules { kLimits, kLimitsAndObstacles };

// A shot and what is wrong with it. Between two different faults there may be a usable gap.
struct Trial {
  static constexpr int kUsable = 0;
  static constexpr int kNoHit = -1;
  static constexpr int kBlocked = static_cast<int>(Rejection::kBlocked);  // Plus the obstacle.

  Shot shot;
  int fault = kUsable;
};

class FreeSearch {
 public:
  FreeSearch(const Problem& problem, double launch_time, const SpeedRange& mode)
      : problem_(problem), mode_(mode), family_(problem, launch_time, speeds()) {}

  Found Run() {
    if (std::isfinite(mode_.max_speed)) AddEdges(mode_.max_speed);
    // The speed needed falls from infinity, so the soonest shot is the first at full strength.
    if (mode_.preference == Preference::kSoonest && !edges_.empty() &&
        Try(edges_[0], Rules::kLimitsAndObstacles).fault == Trial::kUsable &&
        !problem_.budget.exhausted()) {
      return {{edges_[0]}};
    }
    const TimeSpan span = SpanOf(problem_, family_.launch_time(), speeds());
    FindStretches(span);
    cut_short_ |= problem_.budget.exhausted();
    if (cut_short_) problem_.budget.NextShot();
    Found found;
    if (!stretches_.empty()) found.shots = Pick();
    found.search = cut_short_ ? Search::kCutShort : family_.SearchOf(span, !found.shots.empty());
    if (problem_.budget.exhausted()) {
      found.shots.clear();
    } else if (!found.shots.empty() && IsEverSlower(found.shots[0], span)) {
      found = {.search = Search::kNoLeastSpeed};
    }
    return found;
  }

 private:
  SpeedBounds speeds() const { return {mode_.min_speed, mode_.max_speed}; }

  // Whether the speed still falls, or has levelled off, where the search ends of its own accord.
  bool IsEverSlower(const Shot& best, const TimeSpan& span) {
    if (mode_.preference != Preference::kLeastSpeed || best.speed == mode_.min_speed ||
        span.last == problem_.projectile.max_flight_time) {
      return false;
    }
    const Trial last = Try(span.last, Rules::kLimits);
    return last.fault == Trial::kUsable && last.shot.speed <= best.speed * (1 + 1e-12);
  }

  bool IsBetter(const Shot& a, const Shot& b) const {
    if (mode_.preference == Preference::kLeastSpeed && a.speed != b.speed) return a.speed < b.speed;
    return a.flight_time < b.flight_time;
  }

  bool InRange(const Member& member) const {
    return member.hits && member.speed >= mode_.min_speed && member.speed <= mode_.max_speed;
  }

  void AddEdges(double speed) {
    const Found found = ShotsOfMode(problem_, family_.launch_time(), FixedSpeed{speed});
    edges_.insert(edges_.end(), found.shots.begin(), found.shots.end());
    cut_short_ |= found.search != Search::kComplete;
  }

  void FindStretches(const TimeSpan& span) {
    // A barrel can carry the muzzle so far that a shot needs no speed at all.
    if (mode_.min_speed < mode_.max_speed &&
        (mode_.min_speed > 0 ||
         (problem_.shooter().barrel_length > 0 && !problem_.model.simulated()))) {
      AddEdges(mode_.min_speed);
    }
    const TimeSpan turning = UntilOnlyWorse(problem_, family_.launch_time(), span);
    std::vector<Member> ends = family_.Crossings(turning, [&](double time) {
      Member member = family_.At(time);
      member.excess = member.speed_rate * time;
      return member;
    });
    ends.push_back(family_.At(span.first));
    ends.push_back(family_.At(span.last));
    for (const Shot& edge : edges_) ends.push_back({edge, true});
    std::ranges::sort(ends, {}, &Member::flight_time);

    for (size_t i = 0; i < ends.size(); ++i) {
      const Member& end = ends[i];
      if (!InRange(end)) continue;
      stretches_.push_back({end, end});
      for (const size_t j : {i - 1, i + 1}) {
        if (j >= ends.size()) continue;
        // A simulated family may be cut off before its next end, at a speed beyond all need.
        const Member& other = ends[j];
        const double middle = std::sqrt(end.flight_time * other.flight_time);
        const bool cut_off = std::isinf(mode_.max_speed) && !other.hits && other.speed > end.speed;
        if (cut_off || (InRange(other) && IsBetter(end, other) && InRange(family_.At(middle)))) {
          stretches_.push_back({end, other});
        }
      }
    }
    std::ranges::stable_sort(stretches_,
                             [&](auto& a, auto& b) { return IsBetter(a.best, b.best); });
  }

  ShotList Pick() {
    const Shot& ideal = stretches_[0].best;
    const std::optional<Shot> allowed = Best(Rules::kLimits);
    if (!allowed) return {ideal};
    if (Blocker(problem_, *allowed)) {
      const std::optional<Shot> clear = Best(Rules::kLimitsAndObstacles);
      return clear ? ShotList{*clear, *allowed} : ShotList{*allowed};
    }
    return BrokenLimit(problem_, ideal) ? ShotList{*allowed, ideal} : ShotList{*allowed};
  }

  std::optional<Shot> Best(Rules rules) {
    std::optional<Shot> best;
    for (const Stretch& stretch : stretches_) {
      if (best && !IsBetter(stretch.best, *best)) break;
      const std::optional<Shot> shot = FirstUsable(stretch, rules);
      if (shot && (!best || IsBetter(*shot, *best))) best = shot;
    }
    return best;
  }

  Trial Try(const Shot& shot, Rules rules) const {
    problem_.budget.Spend(2);
    if (shot.speed > kMaxMagnitude) return {shot, Trial::kNoHit};
    if (const auto broken = BrokenLimit(problem_, shot)) return {shot, static_cast<int>(*broken)};
    if (rules == Rules::kLimits) return {shot};
    const std::optional<Contact> contact = Blocker(problem_, shot);
    return {shot, contact ? Trial::kBlocked + contact->obstacle_index : Trial::kUsable};
  }

  Trial Try(double time, Rules rules) {
    const Member member = family_.At(time);
    return InRange(member) ? Try(member, rules) : Trial{member, Trial::kNoHit};
  }

  // Walks from the best end, in steps that grow, since the answer is most often near it.
  std::optional<Shot> FirstUsable(const Stretch& stretch, Rules rules) {
    const double from = stretch.best.flight_time;
    const double length = std::log(stretch.worst.flight_time / from);
    const int steps = length == 0 ? 0 : std::min(64, 16 + static_cast<int>(8 * std::abs(length)));
    Trial last = Try(stretch.best, rules);
    if (last.fault == Trial::kUsable) return last.shot;
    for (int i = 1; i <= steps && !problem_.budget.exhausted(); ++i) {
      const double share = static_cast<double>(i) / steps;
      const Trial next = Try(from * std::exp(length * share * share), rules);
      if (const auto shot = FirstUsable(last, next, rules)) return shot;
      last = next;
    }
    return std::nullopt;
  }

  // Bisects each change of fault after `bad`. A shot on the very edge would graze the obstacle or
  // round past the limit, so it stands back a little.
  std::optional<Shot> FirstUsable(const Trial& bad, const Trial& next, Rules rules) {
    if (bad.fault == next.fault || problem_.budget.exhausted()) return std::nullopt;
    const bool blocked = std::max(bad.fault, next.fault) >= Trial::kBlocked;
    const double time = next.shot.flight_time;
    const double gap = time - bad.shot.flight_time;
    const double margin = time * (blocked ? 1e-5 : problem_.model.simulated() ? 1e-7 : 1e-11);
    if (next.fault == Trial::kUsable && std::abs(gap) < margin) {
      const double back = std::min(time + std::copysign(margin, gap), problem_.max_flight_time());
      const Trial safer = Try(back, rules);
      return safer.fault == Trial::kUsable ? safer.shot : next.shot;
    }
    // Equal limits on both sides leave a gap no wider than their slack.
    if (!std::isnormal(gap) || std::abs(gap) < margin * (blocked ? 1 : 1e-3)) return std::nullopt;
    const Trial middle = Try(time - gap / 2, rules);
    const std::optional<Shot> shot = FirstUsable(bad, middle, rules);
    return shot ? shot : FirstUsable(middle, next, rules);
  }

  const Problem& problem_;
  SpeedRange mode_;
  ShotFamily family_;
  ShotList edges_;  // At the least or the greatest speed.
  std::vector<Stretch> stretches_;
  bool cut_short_ = false;
};

}  // namespace

Found ShotsOfMode(const Problem& problem, double launch_time, const SpeedRange& mode) {
  return FreeSearch(problem, launch_time, mode).Run();
}

Found ShotsOfMode(const Problem& problem, double launch_time, LeastSpeed /*mode*/) {
  return ShotsOfMode(problem, launch_time, SpeedRange{0, kInfinity, Preference::kLeastSpeed});
}

}  // namespace deadeye
