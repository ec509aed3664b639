#include "client/examples/duel/duel.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "client/examples/duel/arena.h"
#include "deadeye/core/deadeye.h"

namespace duel {
namespace {

constexpr int kStones = 10;
constexpr double kStoneRadius = 0.2;
constexpr double kReloadTime = 1.5;
constexpr double kThinkingTime = 0.1;  // Between one look at the runner and the next.
constexpr double kRoundTime = 60;
constexpr Vec3 kGravity{0, -9.81, 0};
constexpr Vec3 kHand{0, 1.8, 0};

absl::StatusOr<deadeye::Scene> MakeScene() {
  deadeye::World world{.gravity = kGravity};
  for (const deadeye::Box& wall : kWalls) world.obstacles.push_back({"wall", wall});
  return deadeye::Scene::Create(world);
}

// All that the game asks of Deadeye: the velocity to throw with now, or nothing to hold.
absl::StatusOr<std::optional<Vec3>> Consider(const deadeye::Scene& scene, Thrower thrower,
                                             const deadeye::Target& runner) {
  deadeye::InterceptQuery query{
      .projectile = {.launch = deadeye::FixedSpeed{22}, .radius = kStoneRadius},
      .shooter = {.position = kHand, .max_pitch_degrees = 45},
      .target = runner};
  if (thrower == Thrower::kNoLead) {
    query.target = {.position = runner.position, .radius = runner.radius};
  } else if (thrower == Thrower::kWithAdvice) {
    query.advice = deadeye::AdviceOptions{.walkable_area = {WalkableArea()}};
  }
  const absl::StatusOr<deadeye::AimResult> aim = deadeye::ComputeIntercept(scene, query);
  if (!aim.ok()) return aim.status();
  if (aim->solutions.empty() || (aim->advice && aim->advice->verdict == deadeye::Verdict::kHold)) {
    return std::nullopt;
  }
  return aim->solutions[0].launch_velocity;
}

// The game flies the stones and judges the hits itself. False once a stone is spent.
bool Fly(deadeye::State& stone, const deadeye::Target& runner, Score& score) {
  stone.position += (stone.velocity + kGravity * (kTick / 2)) * kTick;
  stone.velocity += kGravity * kTick;
  if (Distance(stone.position, runner.position) <= runner.radius + kStoneRadius) {
    ++score.hits;
    return false;
  }
  return stone.position.y > 0 && std::ranges::none_of(kWalls, [&](const deadeye::Box& wall) {
           return IsOver(wall, stone.position, 0) && stone.position.y < 2 * wall.half_extents.y;
         });
}

absl::Status PlayRound(const deadeye::Scene& scene, Thrower thrower, uint64_t seed, Score& score) {
  Runner runner(seed);
  std::vector<deadeye::State> in_flight;
  int stones = kStones;
  double ready_at = 0;
  double time = 0;
  while (time < kRoundTime ? stones > 0 || !in_flight.empty() : !in_flight.empty()) {
    if (stones > 0 && time >= ready_at && time < kRoundTime) {
      const absl::StatusOr<std::optional<Vec3>> velocity =
          Consider(scene, thrower, runner.target());
      if (!velocity.ok()) return velocity.status();
      ready_at = time + (*velocity ? kReloadTime : kThinkingTime);
      if (*velocity) {
        in_flight.push_back({kHand, **velocity});
        --stones;
        ++score.shots;
      }
    }
    time += kTick;
    runner.Tick();
    for (auto stone = in_flight.begin(); stone != in_flight.end();) {
      stone = Fly(*stone, runner.target(), score) ? stone + 1 : in_flight.erase(stone);
    }
  }
  score.seconds += time;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Score> Play(Thrower thrower, uint64_t first_seed, int rounds) {
  const absl::StatusOr<deadeye::Scene> scene = MakeScene();
  if (!scene.ok()) return scene.status();
  Score score;
  for (int round = 0; round < rounds; ++round) {
    if (absl::Status status = PlayRound(*scene, thrower, first_seed + round, score); !status.ok()) {
      return status;
    }
  }
  return score;
}

}  // namespace duel
