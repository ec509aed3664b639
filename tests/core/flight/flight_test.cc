#include "core/src/flight/flight.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "core/src/flight/engine_presets.h"
#include "core/src/scene/scene_data.h"
#include "tests/core/geometry/shapes.h"

namespace deadeye {
namespace {

using enum Engine;

constexpr Vec3 kUp{0, 1, 0};
constexpr Vec3 kGravity{0, -10, 0};

// One tick as each engine's own loop takes it, at its default substeps.
void Tick(Engine engine, bool first, double h, double k, Vec3 g, Vec3 wind, State& body) {
  auto& [x, v] = body;
  switch (engine) {
    case kSemiImplicitEuler:
      v += (g - k * (v - wind)) * h;
      x += v * h;
      return;
    case kExplicitEuler:
      x += v * h;
      v += (g - k * (v - wind)) * h;
      return;
    case kVelocityVerlet:
    case kUnrealProjectile:
    case kSource:
    case kQuake3:
      x += v * h + g * (h * h / 2);
      v += g * h;
      return;
    case kPhysX:
    case kUnity3D:
    case kJolt:
    case kUnrealChaos:
      v = (v + g * h) * (1 - k * h);
      x += v * h;
      return;
    case kBullet:
    case kCannonEs:
      v = v * std::pow(1 - k, h) + g * h;
      x += v * h;
      return;
    case kBox2D2:
    case kUnity2D:
      v = (v + g * h) / (1 + k * h);
      x += v * h;
      return;
    case kBox2D3:
      for (int i = 0; i < 4; ++i) {
        v = v / (1 + k * h / 4) + g * (h / 4);
        x += v * (h / 4);
      }
      return;
    case kAvian:
      for (int i = 0; i < 6; ++i) {
        v = v / (1 + k * h / 6) + g * (h / 6);
        x += v * (h / 6);
      }
      return;
    case kUnityDots:
      v += g * h;
      x += v * h;
      v = v * (1 - k * h);
      return;
    case kMinecraftThrown:
      v = (v + g) * 0.99;
      x += v;
      return;
    case kRapier:
    case kHavokBabylon:
      for (int i = 0; i < 4; ++i) {
        v += g * (h / 4);
        x += v * (h / 4);
      }
      v = engine == kRapier ? v / (1 + k * h) : v * (1 - k * h);
      return;
    case kChipmunk:
      x += v * h;
      v = v * std::pow(k, h) + g * h;
      return;
    case kOde:
      v += g * h;
      x += v * h;
      v = v * (1 - k);
      return;
    case kGodot3In2D:
    case kGodot3In3D:
    case kGodot4In2D:
    case kGodot4In3D:
    case kGodot4Jolt:
      if (!first || engine != kGodot3In3D) v = v * (1 - k * h) + g * h;
      x += v * h;
      return;
    case kMinecraftArrow:
      x += v;
      v = v * 0.99 + g;
      return;
    case kContinuous:
    case kCustom:
      FAIL() << "It has no loop of its own.";
  }
}

Vec3 AirForce(const Projectile& projectile, Vec3 airspeed) {
  return projectile.magnus * Cross(projectile.spin, airspeed) -
         projectile.quadratic_drag * Norm(airspeed) * airspeed;
}

// Classical Runge-Kutta, in small even steps.
State Integrate(State body, double time, const std::function<Vec3(Vec3)>& acceleration) {
  constexpr int kSteps = 2000;
  const double h = time / kSteps;
  for (int i = 0; i < kSteps; ++i) {
    const Vec3 v = body.velocity;
    const Vec3 a = acceleration(v);
    const Vec3 b = acceleration(v + a * (h / 2));
    const Vec3 c = acceleration(v + b * (h / 2));
    const Vec3 d = acceleration(v + c * h);
    body.position += v * h + (a + b + c) * (h * h / 6);
    body.velocity += (a + 2 * b + 2 * c + d) * (h / 6);
  }
  return body;
}

FlightModel ModelOf(const World& world, const Projectile& projectile) {
  return Scene::Create(world).value().data().ModelOf(projectile);
}

TEST(Flight, MatchesEveryEnginesOwnLoopTickByTick) {
  Dice dice(1);
  for (const EnginePreset& preset : EnginePresets()) {
    if (preset.engine == kContinuous || preset.engine == kCustom) continue;
    for (const double damping : {0.0, 1e-12, 1e-4, 0.05, 0.9}) {
      for (const double drag : {0.0, 0.003}) {
        SCOPED_TRACE(testing::Message()
                     << static_cast<int>(preset.engine) << " " << damping << " " << drag);
        const double h = preset.fixed ? 1 : 1 / dice.Between(30, 120);
        const double k =
            preset.engine == kChipmunk ? 1 - damping : std::min(damping, preset.MaxDamping());
        const World world{
            .gravity = kGravity, .wind = dice.InCube(5), .engine = preset.engine, .time_step = h};
        const Projectile projectile{.linear_damping = preset.fixed ? preset.damping : k,
                                    .quadratic_drag = drag,
                                    .spin = {1, 2, 3},
                                    .magnus = drag};
        const FlightModel model = ModelOf(world, projectile);
        State body{dice.InCube(9), dice.InCube(30)};
        Budget budget;
        Flight flight(model, body, budget);
        for (int tick = 1; tick <= 300; ++tick) {
          const Vec3 before = body.position;
          Tick(preset.engine, tick == 1, h, k,
               kGravity + AirForce(projectile, body.velocity - world.wind), world.wind, body);
          const double tolerance = 1e-11 * (100 + Norm(body.position));
          ASSERT_LT(Distance(flight.At(tick * h).position, body.position), tolerance);
          ASSERT_LT(Distance(flight.At(tick * h).velocity, body.velocity), tolerance);
          ASSERT_LT(
              Distance(flight.At((tick - 0.25) * h).position, Lerp(before, body.position, 0.75)),
              tolerance);
        }
      }
    }
  }
}

TEST(Flight, MatchesFineStepsUnderDragWindAndSpin) {
  Dice dice(2);
  for (int i = 0; i < 200; ++i) {
    const World world{.gravity = kGravity, .wind = dice.InCube(8)};
    const Projectile projectile{.linear_damping = dice.Size(1),
                                .quadratic_drag = dice.Size(0.02),
                                .acceleration = dice.InCube(2),
                                .spin = dice.InCube(50),
                                .magnus = dice.Size(0.01)};
    const FlightModel model = ModelOf(world, projectile);
    const State launch{dice.InCube(9), dice.InCube(60)};
    const double time = dice.Between(model.simulated() ? 0 : -2, 6);
    const State expected = Integrate(launch, time, [&](Vec3 v) {
      return kGravity + projectile.acceleration - *projectile.linear_damping * (v - world.wind) +
             AirForce(projectile, v - world.wind);
    });
    Budget budget;
    const State state = Flight(model, launch, budget).At(time);
    EXPECT_LT(Distance(state.position, expected.position), model.simulated() ? 2e-5 : 1e-9) << i;
    EXPECT_LT(Distance(state.velocity, expected.velocity), model.simulated() ? 1e-4 : 1e-9) << i;
  }
}

TEST(Flight, IsContinuousAsDragGoesToZero) {
  const State launch{{}, {30, 40, 0}};
  Budget budget;
  for (const Engine engine : {kContinuous, kPhysX, kRapier}) {
    const auto end = [&](const Projectile& projectile) {
      const FlightModel model = ModelOf({.engine = engine}, projectile);
      return Flight(model, launch, budget).At(5).position;
    };
    for (const double drag : {1e-3, 1e-6, 1e-9, 1e-12, 1e-17, 1e-300}) {
      EXPECT_LT(Distance(end({.linear_damping = drag}), end({})), 700 * drag + 1e-11);
      EXPECT_LT(Distance(end({.quadratic_drag = drag}), end({})), 30000 * drag + 1e-9);
    }
  }
}

// Calls `check` with seeded flights under every engine, with and without drag and spin.
void ForRandomFlights(const std::function<void(Flight&, Dice&)>& check) {
  for (int seed = 0; seed < 460; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const EnginePreset& preset =
        EnginePresets()[seed % 2 == 0 ? 0 : seed / 2 % EnginePresets().size()];
    World world{.gravity = kGravity * dice.Between(-0.3, 1),
                .up = kUp,
                .wind = dice.InCube(dice.Size(6)),
                .engine = preset.engine};
    if (preset.engine == kCustom) {
      world.step_rule = {dice.Between(0.9, 1), 0.02, 0.015, 0.0002};
      world.first_step_rule = {0.5, 0.1, 0.03, 0.01};
    }
    Projectile projectile{.spin = dice.InCube(40)};
    if (!preset.fixed)
      projectile.linear_damping = preset.MaxDamping() > 0 ? dice.Between(0.01, 0.9) : 0;
    if (dice.Below(2) == 0 && !preset.fixed) {
      projectile.quadratic_drag = dice.Size(0.03);
      projectile.magnus = dice.Size(0.05);
    }
    const FlightModel model = ModelOf(world, projectile);
    Budget budget;
    Flight flight(model, {dice.InCube(5), dice.InCube(25)}, budget);
    check(flight, dice);
    EXPECT_FALSE(budget.exhausted());
  }
}

TEST(Flight, StaysInsideItsEnvelope) {
  ForRandomFlights([](Flight& flight, Dice& dice) {
    for (int i = 0; i < 20; ++i) {
      const double from = dice.Size(1) * dice.Between(0, 3);
      const double to = from + std::pow(10, dice.Between(-3, 1));
      const Envelope envelope = flight.Between(flight.KnotAt(from), flight.KnotAt(to));
      for (int j = 0; j < 20; ++j) {
        const double share = dice.Between(0, 1);
        const Vec3 off = flight.At(std::lerp(from, to, share)).position - envelope.start -
                         envelope.chord * share;
        const Vec3 direction = dice.Direction();
        ASSERT_LE(Norm(off), flight.Sag(from, to) + 1e-11);
        ASSERT_LE(Dot(off, direction),
                  share * (1 - share) * envelope.Bow(Dot(envelope.bulge, direction)) + 1e-11);
      }
    }
  });
}

TEST(Flight, FindsThePeakTheDescentAndTheTopSpeedThatAScanDoes) {
  ForRandomFlights([](Flight& flight, Dice& dice) {
    constexpr double kUntil = 8;
    constexpr double kStep = 1.0 / 512;
    const double height = dice.Between(-15, 10);
    const double peak = flight.At(flight.PeakTime(kUp, kUntil)).position.y;
    const double top_speed = flight.TopSpeed(kUntil);
    std::optional<double> descent;
    for (int step = 1; step * kStep <= kUntil; ++step) {
      const State state = flight.At(step * kStep);
      ASSERT_LE(state.position.y, peak + 1e-9);
      ASSERT_LE(Norm(state.velocity), top_speed * 1.001);
      if (!descent && state.position.y <= height &&
          flight.At((step - 1) * kStep).position.y > height)
        descent = step * kStep;
    }
    EXPECT_NEAR(flight.DescentTime(kUp, height, kUntil).value_or(-1), descent.value_or(-1), kStep);
  });
}

TEST(Flight, UsesUpTheBudgetRatherThanBlowUp) {
  const FlightModel model = ModelOf({.engine = kExplicitEuler}, {.quadratic_drag = 100});
  Budget budget;
  EXPECT_TRUE(IsFinite(Flight(model, {{}, {50, 0, 0}}, budget).At(10).position));
  EXPECT_TRUE(budget.exhausted());
}

}  // namespace
}  // namespace deadeye
