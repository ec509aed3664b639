#include <btBulletDynamicsCommon.h>

#include <deque>

#include "tests/engines/native/driver.h"

namespace deadeye {
namespace {

btVector3 In(Vec3 v) {
  return {static_cast<btScalar>(v.x), static_cast<btScalar>(v.y), static_cast<btScalar>(v.z)};
}
Vec3 Out(const btVector3& v) { return {v.x(), v.y(), v.z()}; }

class Bullet {
 public:
  explicit Bullet(const Shot& shot) : shape_(static_cast<btScalar>(shot.room.ball_radius)) {
    btVector3 inertia;
    shape_.calculateLocalInertia(1, inertia);
    body_.setMassProps(1, inertia);
    body_.updateInertiaTensor();
    // Bullet multiplies the two bodies' values.
    body_.setRestitution(1);
    body_.setFriction(1);
    for (const auto& [centre, half_extents] : shot.room.boxes) {
      btRigidBody& wall = walls_.emplace_back(0, nullptr, &boxes_.emplace_back(In(half_extents)));
      wall.translate(In(centre));
      wall.setRestitution(static_cast<btScalar>(shot.room.restitution));
      wall.setFriction(static_cast<btScalar>(shot.room.friction));
      world_.addRigidBody(&wall);
    }
    world_.setGravity(In(shot.gravity));
    body_.translate(In(shot.position));
    body_.setLinearVelocity(In(shot.velocity));
    if (shot.damping >= 0) body_.setDamping(static_cast<btScalar>(shot.damping), 0);
    world_.addRigidBody(&body_);
  }
  ~Bullet() {
    world_.removeRigidBody(&body_);
    for (btRigidBody& wall : walls_) world_.removeRigidBody(&wall);
  }

  State Read() const {
    return {Out(body_.getCenterOfMassPosition()), Out(body_.getLinearVelocity())};
  }
  void Step(double time_step, Vec3 force) {
    body_.applyCentralForce(In(force));
    world_.stepSimulation(static_cast<btScalar>(time_step), 1, static_cast<btScalar>(time_step));
  }

 private:
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broadphase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broadphase_, &solver_, &configuration_};
  btSphereShape shape_;
  std::deque<btBoxShape> boxes_;
  std::deque<btRigidBody> walls_;
  btRigidBody body_{1, nullptr, &shape_};
};

}  // namespace
}  // namespace deadeye

int main() { return deadeye::FlyShots<deadeye::Bullet>(); }
