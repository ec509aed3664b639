#include "tests/load/scenes.h"

#include <cmath>

namespace deadeye::load {
namespace {

constexpr int kTerrainSide = 256;
constexpr double kCell = 4;

void Set(v1::Vec3* to, Vec3 v) {
  to->set_x(v.x);
  to->set_y(v.y);
  to->set_z(v.z);
}

void Add(google::protobuf::RepeatedField<double>* column, Vec3 v) {
  for (const double value : {v.x, v.y, v.z}) column->Add(value);
}

// Hills 25 m high, with ridges on them.
double Ground(double x, double z) {
  return 10 * std::sin(x / 70) * std::cos(z / 55) + 2.5 * std::sin(x / 17 + z / 23);
}

Vec3 Unit(Vec3 at) { return {at.x, Ground(at.x, at.z) + 1.5, at.z}; }

// Six guns, then three catapults, two mortars and a thrower.
void SetWeapon(int weapon, v1::Projectile* projectile) {
  projectile->set_radius(0.1);
  if (weapon < 6) return projectile->set_speed(45 + 10 * weapon);
  if (weapon < 9) return projectile->mutable_lateral()->set_speed(5 * weapon - 10);
  if (weapon < 11) return projectile->set_pitch_degrees(10 * weapon - 35);
  projectile->set_flight_time(3);
}

}  // namespace

v1::ComputeInterceptRequest Single(Dice& dice) {
  v1::ComputeInterceptRequest request;
  const Vec3 shooter = dice.InBox(200, 5);
  request.mutable_projectile()->set_speed(dice.Between(28, 60));
  Set(request.mutable_shooter()->mutable_position(), shooter);
  Set(request.mutable_target()->mutable_position(), shooter + dice.InBox(50, 5));
  Set(request.mutable_target()->mutable_velocity(), dice.InBox(6, 0));
  return request;
}

v1::ComputeVolleyRequest Volley(Dice& dice, int shots) {
  v1::ComputeVolleyRequest request;
  request.mutable_projectile()->set_speed(dice.Between(28, 60));
  for (int i = 0; i < shots; ++i) {
    const Vec3 shooter = dice.InBox(200, 5);
    Add(request.mutable_shooter_positions(), shooter);
    Add(request.mutable_target_positions(), shooter + dice.InBox(50, 5));
    Add(request.mutable_target_velocities(), dice.InBox(6, 0));
  }
  return request;
}

v1::ComputeBatchRequest Batch(Dice& dice) {
  v1::ComputeBatchRequest request;
  request.mutable_world()->set_engine(v1::ENGINE_JOLT);
  for (int i = 0; i < 16; ++i) {
    v1::Box* wall = request.mutable_world()->add_obstacles()->mutable_box();
    Set(wall->mutable_center(), dice.InBox(200, 0));
    Set(wall->mutable_half_extents(), {dice.Between(0.2, 8), 6, dice.Between(0.2, 8)});
  }
  for (int i = 0; i < 32; ++i) {
    v1::ComputeInterceptRequest* query = request.add_queries()->mutable_intercept();
    *query = Single(dice);
    if (i % 4 == 1) query->mutable_projectile()->set_apex_height(12);
    if (i % 4 == 2) query->mutable_shooter()->set_barrel_length(2);
    if (i % 4 == 3) query->mutable_advice();
  }
  return request;
}

v1::StreamBatchesRequest ShooterTick(Dice& dice) {
  v1::StreamBatchesRequest request;
  *request.add_queries()->mutable_volley() = Volley(dice, 200);
  return request;
}

v1::StreamBatchesRequest StrategyTick(Dice& dice) {
  constexpr int kWeapons = 12;
  constexpr double kMiddle = kCell * kTerrainSide / 2;
  v1::StreamBatchesRequest request;
  for (int weapon = 0; weapon < kWeapons; ++weapon) {
    v1::ComputeVolleyRequest* volley = request.add_queries()->mutable_volley();
    SetWeapon(weapon, volley->mutable_projectile());
    volley->set_arc(v1::ARC_SOONEST_CLEAR);
    for (int shot = weapon; shot < 2000; shot += kWeapons) {
      const Vec3 shooter = Unit(Vec3{kMiddle, 0, kMiddle} + dice.InBox(350, 0));
      Add(volley->mutable_shooter_positions(), shooter);
      Add(volley->mutable_target_positions(), Unit(shooter + dice.InBox(100, 0)));
      Add(volley->mutable_target_velocities(), dice.InBox(2, 0));
    }
  }
  return request;
}

v1::World Terrain() {
  v1::World world;
  v1::HeightField* field = world.add_obstacles()->mutable_height_field();
  field->set_cell_size(kCell);
  field->set_columns(kTerrainSide);
  for (int row = 0; row < kTerrainSide; ++row) {
    for (int column = 0; column < kTerrainSide; ++column) {
      field->add_heights(Ground(column * kCell, row * kCell));
    }
  }
  return world;
}

}  // namespace deadeye::load
