#include <box2d/box2d.h>

#include "tests/engines/native/driver.h"

namespace deadeye {
namespace {

b2Vec2 In(Vec3 v) { return {static_cast<float>(v.x), static_cast<float>(v.y)}; }
Vec3 Out(b2Vec2 v) { return {v.x, v.y, 0}; }

class Box2D {
 public:
  explicit Box2D(const Shot& shot) : world_(In(shot.gravity)) {
    b2BodyDef definition;
    definition.type = b2_dynamicBody;
    definition.position = In(shot.position);
    definition.linearVelocity = In(shot.velocity);
    if (shot.damping >= 0) definition.linearDamping = static_cast<float>(shot.damping);
    body_ = world_.CreateBody(&definition);
    const auto attach = [&](b2Body* body, const b2Shape& shape) {
      b2FixtureDef fixture;
      fixture.shape = &shape;
      fixture.restitution = static_cast<float>(shot.room.restitution);
      fixture.friction = static_cast<float>(shot.room.friction);
      body->CreateFixture(&fixture);
    };
    b2CircleShape disc;
    disc.m_radius = static_cast<float>(shot.room.ball_radius);
    attach(body_, disc);
    const b2BodyDef still;
    for (const auto& [centre, half_extents] : shot.room.boxes) {
      b2PolygonShape box;
      box.SetAsBox(In(half_extents).x, In(half_extents).y, In(centre), 0);
      attach(world_.CreateBody(&still), box);
    }
    const b2MassData mass{.mass = 1, .center = {0, 0}, .I = disc.m_radius * disc.m_radius / 2};
    body_->SetMassData(&mass);
  }

  State Read() const { return {Out(body_->GetPosition()), Out(body_->GetLinearVelocity())}; }
  void Step(double time_step, Vec3 force) {
    body_->ApplyForceToCenter(In(force), true);
    world_.Step(static_cast<float>(time_step), 8, 3);
  }

 private:
  b2World world_;
  b2Body* body_;
};

}  // namespace
}  // namespace deadeye

int main() { return deadeye::FlyShots<deadeye::Box2D>(); }
