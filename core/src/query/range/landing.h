// Where one aim's shot comes down, and searches along a family of aims.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/src/flight/flight.h"
#include "core/src/scene/scene_data.h"
#include "core/src/solve/launcher.h"
#include "deadeye/core/aim/range.h"
#include "deadeye/core/base/budget.h"

namespace deadeye {

struct Aim {
  Vec3 direction;  // A unit vector.
  double speed = 0;
};

enum class Fate {
  kLands,
  kForbidden,  // It would land, but the launcher cannot take that aim.
  kCapped,     // It would land, but passes the engine's speed cap.
  kTooLow,     // It never gets up to the landing plane.
  kTooLate,    // It is still in the air at the greatest flight time.
  kUnknown,
};

struct Landing {
  Aim aim;
  Fate fate = Fate::kUnknown;
  double flight_time = 0;
  Vec3 position;
  int obstacle_index = -1;  // Of the obstacle that it lands on, if any.

  bool usable() const { return fate == Fate::kLands; }
  bool comes_down() const { return fate <= Fate::kCapped; }
};

// The weapon of a valid range query, and the ground that it fires over.
class FiringRange {
 public:
  // The arguments must outlive it.
  FiringRange(const SceneData& scene, const RangeQuery& query, Budget& budget);

  // The aim, launched when the turret has come to it.
  Shot ShotOf(const Aim& aim) const;

  // At the top of a speed range, a shot that is too strong gives way to the strongest that is not.
  Landing Land(const Aim& aim) const;

  // Gives the next search a whole share of the budget, unless the last one ran out.
  void NextSearch() const;

  const SceneData& scene() const { return *scene_; }
  const FlightModel& model() const { return model_; }
  const Launcher& launcher() const { return launcher_; }
  Frame mount() const { return launcher_.Mount(launcher_.shooter().launch_delay); }
  Budget& budget() const { return *budget_; }
  Vec3 pivot() const { return launcher_.Pivot(0); }

  // The speeds that the mode has and the launcher allows, if it allows any.
  double least_speed() const { return least_speed_; }
  double top_speed() const { return top_speed_; }

 private:
  void SurveyGround(double height);
  Landing Fly(const Aim& aim) const;
  // A time after which a flight that misses the landing plane meets no obstacle.
  double LastContactTime(Flight& flight) const;

  const SceneData* scene_;
  Budget* budget_;
  FlightModel model_;
  Launcher launcher_;
  double radius_;
  double time_limit_;
  bool falls_;
  double least_speed_ = 0;
  double top_speed_ = 0;
  std::optional<double> plane_height_;
  double lowest_height_ = 0;   // Nothing lies below it but planes.
  std::vector<Plane> slopes_;  // The planes that serve as ground, with unit normals.
};

// The landings of aims that vary with one number.
using Family = absl::FunctionRef<Landing(double)>;

struct Probe {
  double x = 0;
  Landing landing;
};

// Probes at the knots, in order, and wherever else it takes to place each change of fate to within
// `resolution`. The edges of what the launcher forbids are left to the caller, who knows them.
std::vector<Probe> Survey(const FiringRange& range, Family family, std::span<const double> knots,
                          double resolution);

// The usable landing with the highest score, refined from the best few peaks among the probes. A
// score of NaN rules a landing out.
std::optional<Probe> Highest(const FiringRange& range, Family family, std::span<const Probe> probes,
                             double resolution, absl::FunctionRef<double(const Landing&)> score);

}  // namespace deadeye
