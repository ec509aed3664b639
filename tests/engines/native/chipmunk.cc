#include <chipmunk/chipmunk.h>

#include "tests/engines/native/driver.h"

namespace deadeye {
namespace {

cpVect In(Vec3 v) { return {v.x, v.y}; }
Vec3 Out(cpVect v) { return {v.x, v.y, 0}; }

class Chipmunk {
 public:
  explicit Chipmunk(const Shot& shot) {
    cpSpaceSetGravity(space_, In(shot.gravity));
    if (shot.damping >= 0) cpSpaceSetDamping(space_, shot.damping);
    cpBodySetPosition(body_, In(shot.position));
    cpBodySetVelocity(body_, In(shot.velocity));
  }
  ~Chipmunk() {
    cpSpaceFree(space_);
    cpBodyFree(body_);
  }

  State Read() const { return {Out(cpBodyGetPosition(body_)), Out(cpBodyGetVelocity(body_))}; }
  void Step(double time_step, Vec3 force) {
    cpBodySetForce(body_, In(force));
    cpSpaceStep(space_, time_step);
  }

 private:
  cpSpace* space_ = cpSpaceNew();
  cpBody* body_ = cpSpaceAddBody(space_, cpBodyNew(1, 1));
};

}  // namespace
}  // namespace deadeye

int main() { return deadeye::FlyShots<deadeye::Chipmunk>(); }
