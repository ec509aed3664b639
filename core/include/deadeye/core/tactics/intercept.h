#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "deadeye/core/aim/method.h"
#include "deadeye/core/aim/projectile.h"
#include "deadeye/core/aim/scene.h"
#include "deadeye/core/aim/shooter.h"
#include "deadeye/core/aim/solution.h"
#include "deadeye/core/base/budget.h"
#include "deadeye/core/motion/target.h"
#include "deadeye/core/tactics/advice/options.h"
#include "deadeye/core/tactics/scatter/options.h"
#include "deadeye/core/tactics/trigger.h"

namespace deadeye {

struct FiringSolutionQuery {
  Projectile projectile;
  Shooter shooter;
  Vec3 target_position;
  double target_radius = 0;
  Method method = Method::kExact;
  Iteration iteration;
  std::optional<Scatter> scatter;
};

struct InterceptQuery {
  Projectile projectile;
  Shooter shooter;
  Target target;
  Method method = Method::kExact;
  Iteration iteration;
  std::optional<Scatter> scatter;
  std::optional<AdviceOptions> advice;
  std::optional<Trigger> trigger;  // Set to ask when to fire, not where to aim.
};

struct AimResult : Shots {
  std::vector<ScatteredShot> scattered_shots;
  std::optional<Advice> advice;
  Physics physics;
  std::vector<std::string> warnings;
  std::vector<FiringWindow> firing_windows;  // With a trigger. `solutions` holds each one's best.
};

// Every shot that hits a point.
absl::StatusOr<AimResult> ComputeFiringSolution(const Scene& scene,
                                                const FiringSolutionQuery& query,
                                                Budget* budget = nullptr);

// Every shot that hits a moving target, and whether to fire now.
absl::StatusOr<AimResult> ComputeIntercept(const Scene& scene, const InterceptQuery& query,
                                           Budget* budget = nullptr);

}  // namespace deadeye
