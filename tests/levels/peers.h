// Other ways to find an arc's first contact with a mesh. None shares code with the core.
#pragma once

#include <memory>
#include <optional>

#include "deadeye/core/geometry/obstacle.h"

namespace deadeye::bench {

inline constexpr double kTick = 1.0 / 60;
inline constexpr Vec3 kGravity{0, -25, 0};

// Stepped by semi-implicit Euler, and straight from tick to tick.
struct TickedArc {
  State launch;
  double duration = 0;
};

class Peer {
 public:
  virtual ~Peer() = default;

  // Tests the arc once a tick, as a game would.
  std::optional<double> FirstContact(const TickedArc& arc, double radius) const;

 private:
  // The share of the way at which a ball first touches the mesh.
  virtual std::optional<double> Cast(Vec3 from, Vec3 to, double radius) const = 0;
};

std::unique_ptr<Peer> BruteForce(const Mesh& mesh);
std::unique_ptr<Peer> Bullet(const Mesh& mesh);
std::unique_ptr<Peer> Embree(const Mesh& mesh);  // It takes every radius for 0.

}  // namespace deadeye::bench
