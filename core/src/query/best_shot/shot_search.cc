// Every candidate is an aim, which the exact solver turns into a shot and the scorer rates. The
// rest of this file only chooses which aims are worth that.
#include "core/src/query/best_shot/shot_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "core/src/collision/line.h"
#include "core/src/query/best_shot/leads.h"
#include "core/src/query/best_shot/scorer.h"
#include "core/src/solve/best_try.h"
#include "core/src/solve/solver.h"

namespace deadeye {
namespace {

// Futures are shared out among the bodies, which bounds a call's memory.
constexpr int kFuturesInAll = 2048;
constexpr int kMostFutures = 128;
constexpr int kFewestFutures = 16;
// A body that turns to flee is reached about this many times as late as one that comes closer.
constexpr double kFlightsToHorizon = 2.2;
// A later candidate must be worth this share more, so that a tie goes to the plainer aim.
constexpr double kWorthChanging = 1e-3;
// With nothing in the way, a lead is tried if it has this share of the likeliest one's chance.
constexpr double kRivalLead = 0.8;
// Each aim is rated against every body, so aiming at all of a crowd would take the square of its
// size.
constexpr int kMostOpenEnemies = 6;
// Past these steps of work for each enemy, only its first aims are tried.
constexpr int64_t kStepsPerEnemy = 150'000;

struct Aim {
  Course course;
  Vec3 normal;      // It may be moved at right angles to this: along a surface, or across the shot.
  double step = 0;  // By about this much.
};

struct Candidate {
  Aim aim;
  Shot shot;
  Score score;
  bool is_clear = false;
};

// `count` unit vectors at right angles to `normal`, from the highest round. A 2D view has two.
std::vector<Vec3> Around(const SceneData& scene, Vec3 normal, int count) {
  normal = UnitOr(normal, scene.frame().forward);
  if (scene.planar()) return {{-normal.y, normal.x, 0}, {normal.y, -normal.x, 0}};
  const Vec3 side = scene.frame().Facing(normal).side;
  std::vector<Vec3> around;
  around.reserve(count);
  for (int i = 0; i < count; ++i) {
    const double degrees = 360.0 * i / count;
    around.push_back(Cross(normal, side) * CosDegrees(degrees) + side * SinDegrees(degrees));
  }
  return around;
}

class ShotSearch {
 public:
  ShotSearch(const Problem& problem, const BestShotQuery& query, std::span<Figure> figures)
      : problem_(problem),
        query_(query),
        figures_(figures),
        enemies_(figures.first(query.enemies.size())),
        has_obstacles_(!problem.scene.obstacles().empty()) {}

  absl::StatusOr<BestFound> Run() {
    const std::vector<std::vector<Lead>> leads = DrawFuturesAndLeads();
    // Every trial of a blast among obstacles costs a sweep, to see what cover stops it.
    const int trials = query_.blast && has_obstacles_ ? 32 : 96;
    scorer_.emplace(problem_, query_, figures_, trials, 16,
                    RandomStream(query_.seed, ~uint64_t{0}));
    int open_enemies = 0;
    for (const size_t i : ByPromise(leads)) {
      if (!status_.ok() || open_enemies == kMostOpenEnemies) break;
      last_step_ = problem_.budget.spent() + kStepsPerEnemy;
      has_harmed_ = false;
      for (const Lead& lead : leads[i]) {
        if (&lead != leads[i].data() && lead.chance < leads[i][0].chance * kRivalLead &&
            !HasTrouble())
          break;
        TryBody(enemies_[i], lead);
      }
      if (guides_[i].falls_short) TryNearest(i);
      if (query_.blast && has_obstacles_ && !leads[i].empty()) TrySurfaces(i, leads);
      if (has_harmed_) ++open_enemies;
    }
    last_step_ = problem_.budget.spent() + kStepsPerEnemy;
    const bool has_parts =
        std::ranges::any_of(enemies_, [](const Figure& enemy) { return enemy.pieces.size() > 1; });
    const bool is_shaky = query_.aim_error_degrees > 0;
    if (best_ &&
        (query_.blast || HasTrouble() || (is_shaky && (has_parts || enemies_.size() > 1)))) {
      Polish();
    }
    if (!status_.ok()) return status_;
    if (!best_) return BestFound{outcome_};
    return BestFound{BestWorth() > 0 ? Outcome::kHit : Outcome::kUnsafe, best_->shot,
                     best_->aim.course, best_->is_clear};
  }

 private:
  bool HasTime() const { return status_.ok() && problem_.budget.spent() < last_step_; }
  double BestWorth() const { return best_ ? best_->score.worth() : 0; }
  // Whether something spoils the plain aim, so that others are worth trying.
  bool HasTrouble() const {
    return !best_ || best_->score.blocked > 0.1 || best_->score.ally_damage > 0;
  }

  // Keeps the reason that says the most.
  void Blame(Outcome outcome) {
    constexpr std::array kOrder{Outcome::kOutOfReach,   Outcome::kPointBlank, Outcome::kOutOfLimits,
                                Outcome::kNotConverged, Outcome::kMiss,       Outcome::kBlocked};
    if (std::ranges::find(kOrder, outcome) > std::ranges::find(kOrder, outcome_))
      outcome_ = outcome;
  }

  // The shots along a course that are within the limits, the soonest first.
  ShotList Solve(const Problem& problem) {
    problem.budget.NextShot();
    Found found = FindShots(problem);
    ShotList shots;
    for (const Shot& shot : found.shots) {
      if (!Judge(problem, shot).BrokenLimit()) shots.push_back(shot);
    }
    if (shots.empty()) {
      const absl::StatusOr<Choice> choice = Choose(problem, found, Arc::kSoonest);
      status_.Update(choice.status());
      if (choice.ok()) Blame(choice->outcome);
    }
    return shots;
  }

  struct Guide {
    Course course;
    ShotList shots;            // The soonest, and the soonest that is clear if that is another.
    bool falls_short = false;  // Its one shot only comes nearest.
  };

  // Shots at the body as it moves now, or failing that at any place where it may be.
  Guide GuideTo(const Figure& figure) {
    // A sampled figure needs only a rough guide, and a straight course has a closed form.
    const Course::Leg now = figure.present.At(0);
    Forecast courses = {
        {1, figure.is_sampled() ? Course(now.position, now.velocity) : figure.present}};
    if (figure.is_sampled() || figure.body.collides) {
      courses.push_back({1, Course(now.position)});
    }
    if (!figure.body.futures.empty()) {
      courses = GivenFutures(figure.body, problem_.frame());
      std::ranges::stable_sort(courses, std::greater(), &WeightedCourse::weight);
      if (figure.body.collides) courses.push_back({1, Course(courses[0].course.Position(0))});
    }
    for (const auto& [weight, own] : courses) {
      const Course course = own.Shifted(figure.middle);
      const Problem problem = problem_.With(course);
      const ShotList shots = Solve(problem);
      if (shots.empty()) continue;
      Guide guide{course, {shots[0]}};
      if (figure.is_sampled() && has_obstacles_) {
        const auto* clear = std::ranges::find_if(
            shots, [&](const Shot& shot) { return !Judge(problem, shot).Blocker(); });
        if (clear != shots.begin() && clear != shots.end()) guide.shots.push_back(*clear);
      }
      return guide;
    }
    return NearestGuide(figure, courses[0].course.Shifted(figure.middle));
  }

  // A middle that is out of reach, or of the limits, may still be near enough to harm.
  Guide NearestGuide(const Figure& figure, const Course& middle) {
    const double blast = query_.blast ? query_.blast->radius : 0;
    const bool is_exact = figure.body.parts.empty() && !figure.is_sampled() && blast == 0;
    const Problem problem = problem_.With(middle);
    problem.budget.NextShot();
    const std::optional<Shot> shot = is_exact ? std::nullopt : NearestShot(problem);
    const bool is_near = shot && Judge(problem, *shot).MissDistance() <=
                                     figure.bound + blast + problem.projectile.radius;
    if (!is_near || problem.budget.exhausted()) return {middle};
    return {middle, {*shot}, /*falls_short=*/true};
  }

  std::vector<std::vector<Lead>> DrawFuturesAndLeads() {
    double latest = problem_.delay();
    for (const Figure& enemy : enemies_) {
      const ShotList& shots = guides_.emplace_back(GuideTo(enemy)).shots;
      if (!shots.empty()) latest = std::max(latest, shots.back().impact_time());
    }
    const int count =
        std::clamp(kFuturesInAll / static_cast<int>(figures_.size()), kFewestFutures, kMostFutures);
    for (size_t i = 0; i < figures_.size(); ++i) {
      const bool is_guided = i < guides_.size() && !guides_[i].shots.empty();
      const double time = is_guided ? guides_[i].shots.back().impact_time() : latest;
      figures_[i].DrawFutures(problem_, {count, time, kFlightsToHorizon * time},
                              RandomStream(query_.seed, i));
    }
    std::vector<std::vector<Lead>> leads(enemies_.size());
    for (size_t i = 0; i < enemies_.size(); ++i) {
      // Leads are for the body's position, and the guide went to its middle.
      for (const Shot& shot : guides_[i].shots) {
        for (Lead& lead : FindLeads(problem_.With(guides_[i].course), shot, enemies_[i],
                                    query_.aim_error_degrees, enemies_[i].is_sampled() ? 3 : 8)) {
          leads[i].push_back(std::move(lead));
        }
      }
      // The middle may be out of reach, or of the limits, where a part is not.
      const Figure& enemy = enemies_[i];
      if (leads[i].empty() && !enemy.is_sampled() && !enemy.body.parts.empty()) {
        const Vec3 view = enemy.present.Position(0) - problem_.launcher.Pivot(0);
        leads[i].push_back({enemy.futures[0].course, problem_.delay(), view});
      }
    }
    return leads;
  }

  // The enemies, by the harm that a shot at each would do if nothing were in the way.
  std::vector<size_t> ByPromise(const std::vector<std::vector<Lead>>& leads) const {
    std::vector<double> promises(enemies_.size());
    for (size_t i = 0; i < enemies_.size(); ++i) {
      if (leads[i].empty()) continue;
      const Lead& lead = leads[i][0];
      promises[i] =
          lead.chance * std::ranges::max(enemies_[i].pieces, {}, &Figure::Piece::value).value;
      if (!query_.blast) continue;
      const Vec3 burst = lead.course.Position(lead.time);
      for (const std::vector<Lead>& other : leads) {
        if (other.empty()) continue;
        const double distance = Distance(burst, other[0].course.Position(lead.time));
        promises[i] +=
            query_.blast->damage * std::max(0.0, 1 - distance / (2 * query_.blast->radius));
      }
    }
    std::vector<size_t> order(enemies_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return promises[i]; });
    return order;
  }

  // Rates the soonest shot, and later ones while it is blocked. Returns the share that got through,
  // of the last.
  double Try(const Aim& aim, const Figure* figure = nullptr, bool is_exact = false) {
    const Problem aimed = problem_.With(aim.course);
    const Problem problem{aimed.scene,
                          aimed.projectile,
                          aimed.constraint,
                          aimed.model,
                          aimed.launcher,
                          aimed.course,
                          is_exact ? figure->body.target.radius : 0,
                          aimed.budget};
    double through = 0;
    for (const Shot& shot : Solve(problem)) {
      if (shot.impact_time() > horizon_) break;
      const std::optional<Score> score =
          Rate(aim, shot, /*is_clear=*/is_exact && !Judge(problem, shot).Blocker());
      if (!score) break;
      through = 1 - score->blocked;
      if (figure != nullptr) Blame(score->blocked > 0.5 ? Outcome::kBlocked : Outcome::kMiss);
      // A burst on a surface is stopped short by design.
      if (figure == nullptr ? best_ && score->ally_damage == 0 : through > 0.9) break;
    }
    return through;
  }

  // Keeps the shot if it is the best so far. Nothing if the budget runs out.
  std::optional<Score> Rate(const Aim& aim, const Shot& shot, bool is_clear) {
    Score score = scorer_->Rate(shot, is_clear);
    status_.Update(problem_.budget.status());
    if (problem_.budget.exhausted()) {
      Blame(Outcome::kNotConverged);
      return std::nullopt;
    }
    has_harmed_ = has_harmed_ || (score.worth() > 0 && (score.blocked < 0.5 || query_.blast));
    const double margin = best_ ? kWorthChanging * std::abs(BestWorth()) : 0;
    if (score.damage > 0 && (!best_ || score.worth() > BestWorth() + margin)) {
      best_ = {aim, shot, score, is_clear};
      best_horizon_ = horizon_;
    }
    return score;
  }

  void TryNearest(size_t index) {
    horizon_ = enemies_[index].horizon;
    const Shot& shot = guides_[index].shots[0];
    const FlightModel model = problem_.ModelOf(shot);
    problem_.budget.NextShot();
    const State end =
        Flight(model, problem_.launcher.Launch(shot), problem_.budget).At(shot.flight_time);
    Rate({Course(end.position), end.velocity}, shot, /*is_clear=*/false);
  }

  // Each piece, the most valuable first: its middle, and if that is hidden, points round its rim.
  void TryBody(const Figure& figure, const Lead& lead) {
    horizon_ = figure.horizon;
    const bool is_exact = figure.futures.size() == 1 && figure.body.parts.empty() && !query_.blast;
    std::vector<Figure::Piece> pieces = figure.pieces;
    std::ranges::stable_sort(pieces, std::greater(), &Figure::Piece::value);
    const double splash = query_.blast ? kInfinity : 0;
    for (const auto& [solid, value] : pieces) {
      const auto may_win = [&] {
        return !best_ || value + splash > BestWorth() * (1 + kWorthChanging);
      };
      if (!may_win()) break;
      const double width = solid.radius + Norm(solid.half_extents) / 2;
      const auto try_at = [&](Vec3 offset, bool exact) {
        const double step = query_.blast ? std::max(width, query_.blast->radius / 8) : width / 2;
        return Try({lead.course.Shifted(offset), lead.approach, step}, &figure, exact);
      };
      if (try_at(solid.origin, is_exact) > 0.9 || outcome_ == Outcome::kOutOfReach) continue;
      RoundedBox grown = solid;
      grown.radius += problem_.projectile.radius;
      if (width + grown.radius == 0) continue;
      for (const Vec3 direction : Around(problem_.scene, lead.approach, 8)) {
        if (!HasTime() || !may_win() || try_at(InsideRim(grown, direction), false) > 0.9) {
          break;
        }
      }
    }
  }

  // Aims where a ray from a point meets a surface within `length`.
  void TrySurface(Vec3 from, Vec3 direction, double length, double time) {
    if (!HasTime()) return;
    const std::optional<Contact> contact =
        ContactOnLine(problem_.scene.obstacles(), from, from + direction * length,
                      {.launch_time = time, .ignored = problem_.ignored()}, problem_.budget);
    if (!contact) return;
    Try({Course(contact->point + contact->normal * problem_.projectile.radius), contact->normal,
         query_.blast->radius / 4});
  }

  // The floor under an enemy and the walls round it, the floor between it and its neighbours, and
  // where those fail, the floor round it.
  void TrySurfaces(size_t index, const std::vector<std::vector<Lead>>& leads) {
    const Frame& frame = problem_.frame();
    const Figure& figure = enemies_[index];
    const Lead& lead = leads[index][0];
    const double radius = query_.blast->radius;
    const double length = radius + figure.bound;
    horizon_ = figure.horizon;
    const auto mean_of = [&](const Figure& enemy) {
      Vec3 mean = enemy.middle;
      for (const auto& [weight, course] : enemy.futures)
        mean += course.Position(lead.time) * weight;
      return mean;
    };
    const Vec3 middle = lead.course.Position(lead.time) + figure.middle;
    const Vec3 mean = mean_of(figure);
    const auto try_floor = [&](Vec3 point) {
      if (problem_.scene.view() != View::kTopDown) TrySurface(point, -frame.up, length, lead.time);
    };
    try_floor(middle);
    if (Distance(mean, middle) > radius / 8) try_floor(mean);

    Vec3 sum = mean;
    int neighbours = 0;
    for (size_t i = 0; i < enemies_.size(); ++i) {
      if (i == index || leads[i].empty()) continue;
      const Vec3 other = leads[i][0].course.Position(lead.time) + enemies_[i].middle;
      if (Distance(other, mean) > 2 * length) continue;
      if (++neighbours <= 2 && i > index) try_floor((mean + other) / 2);
      sum += other;
    }
    if (neighbours > 1) try_floor(sum / (neighbours + 1));

    const Frame facing = frame.Facing(lead.approach);
    const bool is_side = problem_.scene.view() == View::kSide;
    const bool is_poor = HasTrouble() || BestWorth() < query_.blast->damage / 4;
    for (int yaw = 0; yaw < 360; yaw += is_side ? 180 : 45) {
      const Vec3 direction = facing.Direction(yaw, 0);
      if (is_poor || yaw == 0) TrySurface(mean, direction, length, lead.time);
      if (is_poor) try_floor(mean + direction * (figure.bound + radius / 2));
    }
    if (!is_poor || problem_.scene.view() == View::kTopDown) return;
    // The wall behind may show only above his cover.
    for (const double pitch : {30, 50, 65, 90})
      TrySurface(mean, facing.Direction(0, pitch), length, lead.time);
  }

  // A compass search from the best aim.
  void Polish() {
    horizon_ = best_horizon_;
    double step = best_->aim.step;
    for (int round = 0, halvings = 0; round < 6 && halvings < 2 && step > 0; ++round) {
      const Aim start = best_->aim;
      const double worth = BestWorth();
      for (const Vec3 direction : Around(problem_.scene, start.normal, 4)) {
        if (HasTime()) Try({start.course.Shifted(direction * step), start.normal, start.step});
      }
      if (BestWorth() > worth + 0.01 * std::abs(worth)) continue;
      step /= 2.5;
      ++halvings;
    }
  }

  const Problem& problem_;
  const BestShotQuery& query_;
  std::span<Figure> figures_;
  std::span<Figure> enemies_;
  bool has_obstacles_;
  std::vector<Guide> guides_;  // One for each enemy.
  std::optional<Scorer> scorer_;
  std::optional<Candidate> best_;  // Of those that harm an enemy.
  double horizon_ = kNever;        // Of the enemy that is being aimed at.
  double best_horizon_ = kNever;
  int64_t last_step_ = 0;
  bool has_harmed_ = false;  // Some aim at the enemy in hand does good.
  Outcome outcome_ = Outcome::kOutOfReach;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<BestFound> FindBestShot(const Problem& problem, const BestShotQuery& query,
                                       std::span<Figure> figures) {
  return ShotSearch(problem, query, figures).Run();
}

}  // namespace deadeye
