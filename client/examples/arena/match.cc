#include "client/examples/arena/match.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

namespace arena {
namespace {

constexpr int kBots = 16;
constexpr int kTicksToReload = 3 * kBots;
// The bots watch one another before they open fire.
constexpr int kTicksOfTruce = 600;
// Nearer than this, a bot would be in its own blast.
constexpr double kLeastRange = 7;

const Bot* NearestEnemy(const Bot& bot, std::span<const Bot> bots, const auto& is_eligible) {
  const Bot* nearest = nullptr;
  for (const Bot& other : bots) {
    if (other.team() == bot.team() || !is_eligible(other)) continue;
    if (nearest == nullptr ||
        Distance(other.feet(), bot.feet()) < Distance(nearest->feet(), bot.feet())) {
      nearest = &other;
    }
  }
  return nearest;
}

class Game {
 public:
  Game(const Match& match, Score& score)
      : match_(match), score_(score), dice_(match.seed), level_(dice_) {
    bots_.reserve(kBots);
    for (int i = 0; i < kBots; ++i) bots_.emplace_back(i % 2, level_, dice_.Seed());
    for (int tick = 0; tick < kTicksOfTruce; ++tick) Move();
  }

  absl::Status Run(const deadeye::Client& client) {
    const absl::StatusOr<v1::PutLevelResponse> stored = client.PutLevel(MeshOf(level_));
    if (!stored.ok()) return stored.status();
    deadeye::TickStream stream = client.OpenStream();
    for (int tick = 0; tick * kTick < match_.seconds; ++tick, ++score_.ticks) {
      const std::optional<Order> order = OrderOn(tick);
      std::optional<Vec3> launch;
      if (match_.aiming == Aiming::kTextbookLead) {
        Move();
        if (order) launch = TextbookLead(*order);
      } else {
        // The server thinks while the game moves.
        if (absl::Status sent = stream.Send(Questions(tick, stored->level_id(), order)); !sent.ok())
          return sent;
        Move();
        const absl::StatusOr<v1::StreamBatchesResponse> response = stream.Wait().value().response;
        if (!response.ok()) return response.status();
        for (const v1::Answer& answer : response->answers()) {
          if (answer.has_error()) return absl::InvalidArgumentError(answer.error().message());
          launch = LaunchIn(answer);
        }
      }
      if (launch) Fire(*order, *launch);
    }
    while (!missiles_.empty()) Move();
    return absl::OkStatus();
  }

 private:
  // The bots take turns, and each changes its weapon after every shot. Only a grenade goes to an
  // enemy that is out of sight.
  std::optional<Order> OrderOn(int tick) const {
    constexpr int kTicksPerTurn = kTicksToReload / kBots;
    if (tick % kTicksPerTurn != 0) return std::nullopt;
    const Bot& bot = bots_[tick / kTicksPerTurn % kBots];
    const Weapon& weapon = kWeapons[tick / kTicksPerTurn % kWeapons.size()];
    const Bot* enemy = NearestEnemy(bot, bots_, [&](const Bot& other) {
      const double range = Distance(other.feet(), bot.feet());
      return range > kLeastRange && range < weapon.range &&
             (weapon.fuse > 0 || level_.Sees(bot.eye(), other.eye()));
    });
    if (enemy == nullptr) return std::nullopt;
    return Order{&bot, enemy, &weapon};
  }

  v1::StreamBatchesRequest Questions(int tick, const std::string& level_id,
                                     const std::optional<Order>& order) const {
    v1::StreamBatchesRequest request;
    request.set_tick_id(tick);
    *request.mutable_world() = WorldOf(level_, level_id);
    if (order) {
      *request.add_queries() = match_.aiming == Aiming::kExactLead
                                   ? AskForExactLead(*order)
                                   : AskForTheBest(*order, bots_, tick);
    }
    if (match_.on_tick) match_.on_tick(request);
    return request;
  }

  Score::OfWeapon& ScoreOf(const Weapon& weapon) {
    return score_.weapons[&weapon - kWeapons.data()];
  }

  void Fire(const Order& order, Vec3 launch) {
    const Vec3 aim = UnitOr(launch, kUp);
    const Vec3 side = UnitOr(Cross(aim, kUp), {1, 0, 0});
    const double across = dice_.Bell();
    const Vec3 shake = (side * across + Cross(side, aim) * dice_.Bell()) *
                       (kAimErrorDegrees * std::numbers::pi / 180);
    missiles_.emplace_back(*order.weapon, *order.shooter, UnitOr(aim + shake, aim) * Norm(launch));
    ++ScoreOf(*order.weapon).shots;
  }

  void Move() {
    level_.Tick();
    for (Bot& bot : bots_)
      bot.Tick(level_, NearestEnemy(bot, bots_, [](const Bot&) { return true; })->eye());
    std::vector<Missile> flying;
    for (Missile& missile : missiles_) {
      if (missile.Tick(level_, bots_, ScoreOf(missile.weapon()).damage)) flying.push_back(missile);
    }
    missiles_ = std::move(flying);
  }

  const Match& match_;
  Score& score_;
  Dice dice_;
  Level level_;
  std::vector<Bot> bots_;
  std::vector<Missile> missiles_;
};

}  // namespace

absl::Status Play(const Match& match, const deadeye::Client& client, Score& score) {
  return Game(match, score).Run(client);
}

}  // namespace arena
