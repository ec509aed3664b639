#include "core/src/query/best_shot/scorer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "core/src/collision/line.h"
#include "core/src/solve/judge.h"
#include "core/src/solve/scatter/cone.h"

namespace deadeye {
namespace {

// Of the range: a solver's miss, which must not make a shot at a point a miss.
constexpr double kSkin = 1e-6;
// A flight is cut into this many chords, to find the bodies that it comes near.
constexpr int kChords = 12;

}  // namespace

// The trials of one shot.
class Scorer::Trials {
 public:
  Trials(const Scorer& scorer, const Shot& shot)
      : scorer_(scorer),
        problem_(scorer.problem_),
        figures_(scorer.figures_),
        shot_(shot),
        radius_(problem_.projectile.radius) {
    score_.bodies.resize(figures_.size());
    const FlightModel model = problem_.ModelOf(shot);
    Flight flight(model, problem_.launcher.Launch(shot), problem_.budget);
    const Vec3 muzzle = flight.launch().position;
    const double range = Distance(muzzle, flight.At(shot.flight_time).position);
    skin_ = kSkin * (range + shot.speed * shot.flight_time);
    // A shot that misses flies on, until it has passed every body.
    double farthest = 0;
    for (const Figure& figure : figures_) {
      farthest = std::max(farthest, Distance(muzzle, figure.present.Position(0)));
    }
    until_ = std::min(problem_.max_flight_time(),
                      shot.flight_time * std::clamp(2 * farthest / (range + skin_), 2.0, 32.0));
    FindPasses(flight);
  }

  Score Run(bool is_clear) && {
    const double error = scorer_.query_.aim_error_degrees;
    for (int k = 0; k < scorer_.flights_ && !problem_.budget.exhausted(); ++k) {
      Shot fired = shot_;
      if (error > 0) {
        fired.direction = Deflect(problem_.scene, shot_.direction, EvenGaussian(k), error);
      }
      const FlightModel model = problem_.ModelOf(fired);
      Flight flight(model, problem_.launcher.Launch(fired), problem_.budget);
      std::optional<Contact> contact = Judge(problem_, fired).BarrelContact();
      if (!contact) {
        contact = problem_.scene.obstacles().FirstContact(flight,
                                                          {.until = until_,
                                                           .radius = radius_,
                                                           .own_time = shot_.flight_time,
                                                           .launch_time = shot_.launch_time,
                                                           .ignored = problem_.ignored()},
                                                          problem_.budget);
      }
      if (contact && is_clear && error == 0)
        contact->time = std::max(contact->time, shot_.flight_time);
      for (int trial = k; trial < std::ssize(scorer_.weights_); trial += scorer_.flights_) {
        weight_ = scorer_.weights_[trial];
        if (weight_ > 0) RunTrial(flight, contact, trial);
      }
    }
    // The weights add up to a whole number, so that what is certain comes out as exactly 1.
    const auto trials = static_cast<double>(scorer_.weights_.size());
    for (double* sum : {&score_.hit_chance, &score_.damage, &score_.ally_damage, &score_.blocked}) {
      *sum /= trials;
    }
    for (Score::OfBody& body : score_.bodies) {
      body.hit_chance /= trials;
      body.damage /= trials;
    }
    return std::move(score_);
  }

 private:
  // A figure that the shot may strike, and about when.
  struct Pass {
    size_t figure;
    double time;
  };
  struct Strike {
    double time = kNever;
    size_t figure = 0;
    int piece = -1;
  };

  const Course& CourseOf(size_t figure, int trial) const {
    return figures_[figure].futures[scorer_.draws_[figure][trial]].course;
  }

  // A shot passes out through the body that fires it.
  bool IsShooter(const Figure& figure, Vec3 muzzle) const {
    const Vec3 position = figure.present.Position(shot_.launch_time);
    return figure.is_ally && std::ranges::any_of(figure.pieces, [&](const Figure::Piece& piece) {
             return piece.solid.GapTo(muzzle - position).distance <= radius_ + skin_ ||
                    piece.solid.GapTo(problem_.shooter().position - figure.present.Position(0))
                            .distance <= skin_;
           });
  }

  void FindPasses(Flight& flight) {
    constexpr double kDeviations = 4;
    const double cone = kDeviations * scorer_.query_.aim_error_degrees * kRadiansPerDegree;
    const double span = until_ / kChords;
    std::array<Knot, kChords + 1> knots;
    std::array<double, kChords> girths{};
    for (int i = 0; i <= kChords; ++i) {
      knots[i] = flight.KnotAt(span * i);
      if (i == 0) continue;
      const double travel =
          std::max(shot_.speed * knots[i].time, Distance(knots[i].position, knots[0].position));
      girths[i - 1] =
          flight.Between(knots[i - 1], knots[i]).Sag() + radius_ + skin_ + cone * travel;
    }
    problem_.budget.Spend(kChords + 4 * std::ssize(figures_));
    for (size_t index = 0; index < figures_.size(); ++index) {
      const Figure& figure = figures_[index];
      // When chord i is nearest to a moving point, and how near.
      const auto nearest = [&](int i, const auto& position_at) {
        const Vec3 from = knots[i].position - position_at(knots[i].time);
        const Vec3 chord = knots[i + 1].position - position_at(knots[i + 1].time) - from;
        const double share =
            IsZero(chord) ? 0 : std::clamp(-Dot(from, chord) / Dot(chord, chord), 0.0, 1.0);
        return Sample{knots[i].time + span * share, Norm(from + chord * share)};
      };
      const Vec3 now = figure.present.Position(0);
      const auto likely = [&](double time) {
        return figure.futures[0].course.Position(shot_.launch_time + time) + figure.middle;
      };
      Sample best{0, kInfinity};
      for (int i = 0; i < kChords; ++i) {
        const double reach = girths[i] + figure.Range(shot_.launch_time + knots[i + 1].time);
        if (nearest(i, [&](double) { return now; }).value > reach) continue;
        if (const Sample pass = nearest(i, likely); pass.value < best.value) best = pass;
      }
      if (best.value < kInfinity && !IsShooter(figure, knots[0].position)) {
        // A lob's chords are long, and its own arrival may be the better start.
        const auto gap = [&](double time) {
          return Distance(flight.At(time).position, likely(time));
        };
        passes_.push_back(
            {index, gap(shot_.flight_time) < gap(best.x) ? shot_.flight_time : best.x});
      }
    }
  }

  // Newton's method finds when the shot is nearest to the figure's middle, and then, from outside,
  // when it reaches each piece: the distance to a convex solid cannot be overshot that way.
  void FindStrike(Flight& flight, const Pass& pass, const Course& course, Strike& first) const {
    constexpr int kMostSteps = 24;
    const Figure& figure = figures_[pass.figure];
    const auto relative = [&](double time) {
      problem_.budget.Spend();
      const State shot = flight.At(time);
      const Course::Leg body = course.At(shot_.launch_time + time);
      return State{shot.position - body.position, flight.SlopeAt(time, shot) - body.velocity};
    };
    const double bound = figure.bound + radius_ + skin_;
    double time = pass.time;
    double speed = 0;
    State passing;
    for (int i = 0; i < kMostSteps / 4; ++i) {
      const auto [position, velocity] = passing = relative(time);
      const Vec3 gap = position - figure.middle;
      speed = Norm(velocity);
      if (speed == 0) break;
      const double step =
          std::clamp(time - Dot(gap, velocity) / (speed * speed), 0.0, until_) - time;
      time += step;
      // The farther it had to look ahead, the less the straight line tells.
      const double doubt = std::abs(step) * speed;
      if (Norm(gap + velocity * step) > 1.25 * bound + doubt) return;
      if (doubt < bound / 2) break;
    }
    const double entry = std::max(0.0, time - 1.5 * bound / speed);
    std::optional<State> at_entry;  // Shared by the pieces.
    for (int piece = 0; piece < std::ssize(figure.pieces); ++piece) {
      // Over the body's length, the pass is nearly straight.
      const RoundedBox& solid = figure.pieces[piece].solid;
      const double aside = Norm(Cross(passing.position - solid.origin, passing.velocity)) / speed;
      if (aside > Norm(solid.half_extents) + solid.radius + radius_ + skin_ + bound / 2) continue;
      time = entry;
      if (!at_entry) at_entry = relative(entry);
      for (int i = 0; i < kMostSteps && time <= first.time; ++i) {
        const auto [position, velocity] = i == 0 ? *at_entry : relative(time);
        const Gap gap = figure.pieces[piece].solid.GapTo(position);
        if (gap.distance <= radius_ + skin_) {
          if (time < first.time || first.piece < 0) first = {time, pass.figure, piece};
          break;
        }
        const double closing = -Dot(velocity, gap.normal);
        if (!(closing > 0)) break;
        time += (gap.distance - radius_ - skin_ / 2) / closing;
      }
    }
  }

  void Harm(size_t figure, double damage) {
    score_.bodies[figure].damage += weight_ * damage;
    (figures_[figure].is_ally ? score_.ally_damage : score_.damage) += weight_ * damage;
  }

  void RunTrial(Flight& flight, const std::optional<Contact>& contact, int trial) {
    Strike first{.time = contact ? contact->time : until_};
    for (const Pass& pass : passes_) FindStrike(flight, pass, CourseOf(pass.figure, trial), first);
    const bool strikes = first.piece >= 0;
    const bool stopped = strikes ? figures_[first.figure].is_ally : contact.has_value();
    if (stopped && first.time < shot_.flight_time) score_.blocked += weight_;
    if (strikes) {
      const Figure& figure = figures_[first.figure];
      Score::OfBody& own = score_.bodies[first.figure];
      own.hit_chance += weight_;
      own.part_hits.resize(figure.pieces.size());
      own.part_hits[first.piece] += weight_;
      if (!figure.is_ally) score_.hit_chance += weight_;
      Harm(first.figure, figure.pieces[first.piece].value);
    }
    if (!scorer_.query_.blast || !(strikes || contact)) return;
    // Set off the surface, a burst is on one side of even a wall with no thickness.
    const Vec3 burst = strikes ? flight.At(first.time).position
                               : contact->point + contact->normal * std::max(radius_, 64 * skin_);
    for (size_t figure = 0; figure < figures_.size(); ++figure) {
      const bool is_struck = strikes && figure == first.figure;
      Burst(burst, shot_.launch_time + first.time, figure, trial, is_struck);
    }
  }

  // A piece is exposed if the burst can see its middle, its top or either of its sides.
  bool IsExposed(const RoundedBox& solid, Vec3 position, Vec3 burst, double time) const {
    const auto is_seen = [&](Vec3 point) {
      return !ContactOnLine(problem_.scene.obstacles(), burst, position + point,
                            {.arrives = true, .launch_time = time, .ignored = problem_.ignored()},
                            problem_.budget);
    };
    if (is_seen(solid.origin)) return true;
    if (solid.radius == 0 && IsZero(solid.half_extents)) return false;
    const Frame facing = problem_.frame().Facing(position + solid.origin - burst);
    return std::ranges::any_of(std::array{facing.up, facing.side, -facing.side}, [&](Vec3 toward) {
      const bool leaves_view = problem_.scene.planar() && std::abs(toward.z) > 0.5;
      return !leaves_view && is_seen(InsideRim(solid, toward));
    });
  }

  void Burst(Vec3 burst, double time, size_t index, int trial, bool is_struck) {
    const Blast& blast = *scorer_.query_.blast;
    const Figure& figure = figures_[index];
    if (Distance(burst, figure.present.legs()[0].position) > blast.radius + figure.Range(time))
      return;
    const Vec3 position = CourseOf(index, trial).Position(time);
    problem_.budget.Spend(std::ssize(figure.pieces));
    double nearest = kInfinity;
    for (const auto& [solid, value] : figure.pieces) {
      const double distance = std::max(0.0, solid.GapTo(burst - position).distance - skin_);
      if (distance > blast.radius || distance >= nearest) continue;
      if ((is_struck && distance <= radius_) || IsExposed(solid, position, burst, time)) {
        nearest = distance;
      }
    }
    if (nearest < kInfinity) {
      Harm(index, std::lerp(blast.damage, blast.edge_damage, nearest / blast.radius));
    }
  }

  const Scorer& scorer_;
  const Problem& problem_;
  std::span<const Figure> figures_;
  const Shot& shot_;
  double radius_;
  double skin_ = 0;
  double until_ = 0;
  double weight_ = 1;  // Of the trial in hand.
  std::vector<Pass> passes_;
  Score score_;
};

Scorer::Scorer(const Problem& problem, const BestShotQuery& query, std::span<const Figure> figures,
               int trials, int flights, RandomStream random)
    : problem_(problem),
      query_(query),
      figures_(figures),
      flights_(query.aim_error_degrees > 0 ? flights : 1) {
  const auto is_in_doubt = [](const Figure& figure) { return figure.futures.size() > 1; };
  const auto doubtful = std::ranges::count_if(figures, is_in_doubt);
  weights_.assign(doubtful > 0 ? trials : flights_, 1);
  const bool has_one_doubt = doubtful == 1 && flights_ == 1;
  for (const Figure& figure : figures) {
    std::vector<int>& draws =
        draws_.emplace_back(EvenDraws(figure.futures, static_cast<int>(weights_.size())));
    for (size_t i = draws.size(); i > 1 && is_in_doubt(figure); --i) {
      if (!has_one_doubt) {
        // Shuffled, so that the bodies and the aim are independent.
        std::swap(draws[i - 1], draws[random.Bits() % i]);
      } else if (draws[i - 1] == draws[i - 2]) {
        // Trials that are the same are run once.
        weights_[i - 2] += std::exchange(weights_[i - 1], 0);
      }
    }
  }
}

Score Scorer::Rate(const Shot& shot, bool is_clear) const {
  problem_.budget.NextShot();
  return Trials(*this, shot).Run(is_clear);
}

}  // namespace deadeye
