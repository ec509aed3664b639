#include "deadeye/core/tactics/best_shot.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "core/src/query/best_shot/figure.h"
#include "core/src/query/best_shot/scorer.h"
#include "core/src/query/best_shot/shot_search.h"
#include "core/src/query/best_shot/validate.h"
#include "core/src/solve/constraint.h"
#include "core/src/solve/judge.h"

namespace deadeye {
namespace {

// The chosen shot is rated again, on trials that had no part in choosing it.
constexpr int kTrials = 400;
constexpr int kFlights = 100;
constexpr int kLikelyPositions = 32;

// Futures from a body's past cannot be drawn anew, so the aim that did best on them was partly
// lucky: by about a standard error of its chance, and by less where it had few rivals.
void DiscountLuck(std::span<const Figure> enemies, Score& score) {
  for (size_t i = 0; i < enemies.size(); ++i) {
    Score::OfBody& body = score.bodies[i];
    const double chance = body.hit_chance;
    if (chance == 0) continue;
    const double luck =
        std::min((1 - chance) * std::sqrt(chance / enemies[i].occasions), 0.6 * chance);
    const double value =
        enemies[i].pieces[std::ranges::max_element(body.part_hits) - body.part_hits.begin()].value;
    const double damage = std::min(luck * value, body.damage * luck / chance);
    body.hit_chance -= luck;
    score.hit_chance -= luck;
    body.damage -= damage;
    score.damage -= damage;
  }
}

BodyResult Describe(const Figure& figure, const Score::OfBody& score, std::optional<double> time) {
  const Course::Leg now = figure.present.At(0);
  BodyResult result{.name = figure.body.name,
                    .hit_chance = score.hit_chance,
                    .expected_damage = score.damage,
                    .position = now.position,
                    .velocity = now.velocity};
  if (!figure.body.parts.empty() && !score.part_hits.empty()) {
    const auto index = std::ranges::max_element(score.part_hits) - score.part_hits.begin();
    result.part_index = static_cast<int>(index);
    result.part = figure.body.parts[index].name;
  }
  if (!time) return result;
  for (const int index :
       EvenDraws(figure.futures, figure.futures.size() > 1 ? kLikelyPositions : 1)) {
    result.likely_positions.push_back(figure.futures[index].course.Position(*time));
  }
  return result;
}

absl::StatusOr<BestShotResult> Answer(const SceneData& scene, const BestShotQuery& query,
                                      const Constraint& constraint, Budget& budget) {
  std::vector<Figure> figures;
  figures.reserve(query.enemies.size() + query.allies.size());
  for (const Body& body : query.enemies) figures.emplace_back(body, /*is_ally=*/false, scene);
  for (const Body& body : query.allies) figures.emplace_back(body, /*is_ally=*/true, scene);
  const FlightModel model = scene.ModelOf(query.projectile);
  const Course& first = figures[0].present;
  // An obstacle with a body's name is that body, which must not hide behind itself.
  Shooter shooter = query.shooter;
  for (const Figure& figure : figures) {
    const std::string& name = figure.body.name;
    if (!name.empty() && scene.obstacles().HasName(name)) shooter.ignore.push_back(name);
  }
  const Launcher launcher(scene, shooter, first.Position(0) - shooter.position);
  const Problem problem{scene, query.projectile, constraint, model, launcher, first, 0, budget};
  const absl::StatusOr<BestFound> found = FindBestShot(problem, query, figures);
  if (!found.ok()) return found.status();

  BestShotResult result{.outcome = found->outcome};
  Score score{.bodies = std::vector<Score::OfBody>(figures.size())};
  std::optional<double> time;
  if (found->shot) {
    const Shot& shot = *found->shot;
    for (size_t i = 0; i < figures.size(); ++i) {
      Figure& figure = figures[i];
      if (figure.body.strafe)
        figure.DrawFutures(problem, figure.sampling, RandomStream(~query.seed, i + 1));
    }
    Score rated = Scorer(problem, query, figures, kTrials, kFlights, RandomStream(~query.seed, 0))
                      .Rate(shot, found->is_clear);
    const Course& aim = *found->aim;
    result.solution = Judge(problem.With(aim), shot).Describe();
    if (budget.exhausted() || !result.solution) {
      result = {.outcome = Outcome::kNotConverged};
    } else {
      score = std::move(rated);
      DiscountLuck(std::span(figures).first(query.enemies.size()), score);
      time = shot.impact_time();
      result.aim_point = aim.Position(*time);
      result.outcome = score.worth() > 0       ? Outcome::kHit
                       : score.ally_damage > 0 ? Outcome::kUnsafe
                                               : Outcome::kMiss;
    }
  }
  result.hit_chance = score.hit_chance;
  result.expected_damage = score.damage;
  result.ally_damage = score.ally_damage;
  for (size_t i = 0; i < figures.size(); ++i) {
    (figures[i].is_ally ? result.allies : result.enemies)
        .push_back(Describe(figures[i], score.bodies[i], time));
  }
  return result;
}

}  // namespace

absl::StatusOr<BestShotResult> ComputeBestShot(const Scene& scene, const BestShotQuery& query,
                                               Budget* budget) {
  const SceneData& data = scene.data();
  Validator check = data.NewValidator();
  const auto constraint = Constraint::Of(query.projectile.launch);
  ValidateBestShot(data, query, check);
  constraint->Validate(data, query.projectile, check);
  if (!check.ok()) return check.status();

  std::optional<BestShotQuery> flat;
  if (check.saw_noise()) Flatten(flat.emplace(query));
  Budget own_budget;
  Budget& work = budget != nullptr ? *budget : own_budget;
  absl::StatusOr<BestShotResult> result = Answer(data, flat ? *flat : query, *constraint, work);
  if (!work.status().ok()) return work.status();
  if (!result.ok()) return result;
  result->physics = data.PhysicsOf(query.projectile);
  result->warnings = std::move(check.warnings());
  return result;
}

}  // namespace deadeye
