#pragma once

#include <optional>
#include <vector>

#include "core/src/collision/solid.h"
#include "core/src/motion/forecast/forecast.h"
#include "core/src/motion/forecast/habits.h"
#include "core/src/solve/problem.h"
#include "deadeye/core/tactics/best_shot.h"

namespace deadeye {

// A body, ready to be shot at: its solids, and its futures once they are drawn.
struct Figure {
  struct Piece {
    RoundedBox solid;  // From the body's position.
    double value = 1;
  };

  // The body is valid. It and the scene must outlive the figure.
  Figure(const Body& body, bool is_ally, const SceneData& scene);

  void DrawFutures(const Problem& problem, Sampling how, RandomStream random);

  // Whether its futures are samples of many more, and hold only up to the horizon.
  bool is_sampled() const { return body.strafe || habits; }
  // How far it reaches from its middle along a unit vector.
  double Extent(Vec3 direction) const;
  // No part of it is farther than this from where it is now, at that time.
  double Range(double time) const { return spread + top_speed * time + Norm(middle) + bound; }

  const Body& body;
  bool is_ally;
  std::vector<Piece> pieces;
  Vec3 middle;       // Of a sphere that holds every piece,
  double bound = 0;  // and its radius.
  std::optional<Habits> habits;
  Course present;  // If it carried on as it moves now.

  Forecast futures;
  Sampling sampling;             // That they were drawn by.
  double occasions = kInfinity;  // As Habits::Outlook counts them.
  double horizon = kNever;
  double spread = 0;  // How far from the present position any future starts.
  double top_speed = 0;
};

// A point of a solid that is nearly its farthest along a unit vector.
Vec3 InsideRim(const RoundedBox& solid, Vec3 direction);

}  // namespace deadeye
