#pragma once

#include "core/src/math/constants.h"
#include "core/src/motion/forecast/forecast.h"
#include "core/src/motion/forecast/trend.h"

namespace deadeye {

// What a body's observations say of it.
class Habits {
 public:
  struct Outlook {
    Forecast forecast;
    double occasions = kInfinity;  // How many separate moments of the past it rests on.
  };

  // The body is valid and has observations. It and the frame must outlive this.
  Habits(const Body& body, const Frame& frame);

  // Where it is and how it moves: as given, or else as observed.
  const Target& present() const { return trend_.target; }

  // Finds the moments of its past that are most like the present, and plays each forward from
  // here. Where there are few, or none is alike, the present motion carries on in their place.
  Outlook Futures(const Sampling& sampling, RandomStream& random) const;

 private:
  const Body& body_;
  const Frame& frame_;
  double noise_;
  Trend trend_;
};

}  // namespace deadeye
