#include <ode/ode.h>

#include "tests/engines/native/driver.h"

namespace deadeye {
namespace {

Vec3 Out(const dReal* v) { return {v[0], v[1], v[2]}; }

class Ode {
 public:
  explicit Ode(const Shot& shot) {
    dWorldSetGravity(world_, shot.gravity.x, shot.gravity.y, shot.gravity.z);
    dBodySetPosition(body_, shot.position.x, shot.position.y, shot.position.z);
    dBodySetLinearVel(body_, shot.velocity.x, shot.velocity.y, shot.velocity.z);
    if (shot.damping >= 0) dBodySetLinearDamping(body_, shot.damping);
  }
  ~Ode() { dWorldDestroy(world_); }

  State Read() const { return {Out(dBodyGetPosition(body_)), Out(dBodyGetLinearVel(body_))}; }
  void Step(double time_step, Vec3 force) {
    dBodyAddForce(body_, force.x, force.y, force.z);
    dWorldQuickStep(world_, time_step);
  }

 private:
  dWorldID world_ = dWorldCreate();
  dBodyID body_ = dBodyCreate(world_);
};

}  // namespace
}  // namespace deadeye

int main() {
  dInitODE();
  const int status = deadeye::FlyShots<deadeye::Ode>();
  dCloseODE();
  return status;
}
