#include "core/src/flight/calibration/advice.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace deadeye {
namespace {

// Three ticks fix a rule with a first tick of its own; the fourth checks it.
constexpr size_t kMinTicks = 4;

bool LongEnough(const TestShot& shot) { return shot.positions.size() > kMinTicks; }

// The change of the move from one tick to the next, at an inner position.
Vec3 Bend(const TestShot& shot, size_t i) {
  return shot.positions[i + 1] - 2 * shot.positions[i] + shot.positions[i - 1];
}

// The first position that does not follow from those before it, where the rest is smooth.
std::optional<size_t> FindJolt(const TestShot& shot, double tolerance) {
  if (!LongEnough(shot)) return std::nullopt;
  std::vector<double> jolts;  // At each position from the fourth on.
  for (size_t i = 2; i + 1 < shot.positions.size(); ++i) {
    jolts.push_back(Distance(Bend(shot, i), Bend(shot, i - 1)));
  }
  std::vector<double> sorted = jolts;
  std::ranges::sort(sorted);
  const double limit = std::max(20 * sorted[sorted.size() / 2], tolerance);
  // The first of them involves the first tick, which may differ.
  for (size_t i = 1; i < jolts.size(); ++i) {
    if (jolts[i] > limit) return i + 3;
  }
  return std::nullopt;
}

// Whether a shot leaves the plane of its velocity and gravity, or bends against gravity.
bool FallsAstray(const TestShot& shot, Vec3 gravity, double tolerance) {
  if (!LongEnough(shot)) return false;
  const Vec3 along = UnitOr(shot.launch_velocity, {});
  const auto across = [&](Vec3 vector) { return vector - along * Dot(vector, along); };
  const Vec3 fall = across(shot.positions.back() - shot.positions.front());
  const Vec3 down = UnitOr(across(gravity), {});
  return Distance(fall, down * Norm(fall)) > tolerance + 0.01 * Norm(fall);
}

}  // namespace

std::optional<std::string> MissingShots(const CalibrationQuery& query) {
  const Vec3 down = UnitOr(query.gravity, {});
  const TestShot* first = nullptr;
  for (const TestShot& shot : query.shots) {
    if (!LongEnough(shot)) continue;
    if (first == nullptr) first = &shot;
    const Vec3 velocity = shot.launch_velocity;
    const bool slanted = Norm(velocity - down * Dot(velocity, down)) > 1e-9 * Norm(velocity);
    if (slanted || velocity != first->launch_velocity) return std::nullopt;
  }
  if (first == nullptr) {
    return absl::StrCat("The shots are too short to fix a step rule: it takes at least ",
                        kMinTicks + 1,
                        " positions of one shot. Record the position at launch and after each of "
                        "60 or more ticks.");
  }
  return "The shots are too alike to fix a step rule: they cannot tell what the launch velocity "
         "does from what gravity does. Record a shot that is launched at a slant.";
}

std::string ExplainNoFit(const CalibrationQuery& query, const LogNoise& noise, double max_error) {
  const std::string verdict = absl::StrFormat(
      "No step rule gives these positions: the closest is off by %.3g, and rounding explains "
      "%.3g. ",
      max_error, noise.tolerance);
  for (size_t i = 0; i < query.shots.size(); ++i) {
    if (const std::optional<size_t> jolt = FindJolt(query.shots[i], noise.tolerance)) {
      return absl::StrCat(verdict, "shots[", i, "].positions[", *jolt,
                          "] does not follow from those before it, as after a collision or a "
                          "skipped or repeated tick. Record each tick once, and end the shot "
                          "before it touches anything.");
    }
  }
  for (size_t i = 0; i < query.shots.size(); ++i) {
    if (FallsAstray(query.shots[i], query.gravity, noise.tolerance)) {
      return absl::StrCat(verdict, "shots[", i,
                          "] does not bend along the gravity given. Check the axis and sign of "
                          "gravity and of the launch velocity, and record with no wind, spin or "
                          "other force.");
    }
  }
  return verdict +
         "Record one position for each fixed physics tick, not for each drawn frame, with every "
         "digit. Use the same body for all shots, stay below the engine's speed cap, and turn off "
         "quadratic drag and other forces.";
}

std::string DescribeFit(const CalibrationQuery& query, const CalibrationResult& result) {
  std::string text = absl::StrFormat("A step rule %sgives every position within %.3g. ",
                                     result.first_step_rule ? "with a first tick of its own " : "",
                                     result.max_error);
  const size_t count = result.presets.size();
  absl::StrAppend(&text, count == 0   ? "No preset does."
                         : count == 1 ? "So does 1 preset."
                                      : absl::StrCat("So do ", count, " presets."));

  const auto empty = std::ranges::find_if(
      query.shots, [](const TestShot& shot) { return shot.positions.size() < 2; });
  if (empty != query.shots.end()) {
    absl::StrAppend(&text, " shots[", empty - query.shots.begin(),
                    "] has no position after launch, and was not used.");
  }
  if (IsZero(query.gravity)) {
    absl::StrAppend(&text,
                    " With no gravity in the log, the rule's gravity terms are a guess: record "
                    "again before using it with gravity or an acceleration.");
  }
  if (count > 0) return text;

  // A free rule absorbs these mistakes, and then misses in the game.
  const auto [a, b, c, d] = *result.step_rule;
  const double h = query.time_step;
  const double pull = c * b + (1 - a) * d;  // h^2 in any undamped engine.
  const double slack = 1e-4 + 2 * (1 - a);  // The order of damping moves each term this much.
  if (std::abs(c / h - 1) > slack) {
    absl::StrAppendFormat(&text,
                          " A tick moves the body as a step of %.6g would, not %.6g: check "
                          "time_step, and that every tick was recorded.",
                          c, h);
  } else if (std::abs(pull / (h * h) - 1) > slack) {
    absl::StrAppendFormat(&text,
                          " The body falls under %.4g times the gravity given. The rule includes "
                          "that, so keep this gravity and leave gravity_scale unset.",
                          pull / (h * h));
  }
  if (d > 1.25 * pull) {
    absl::StrAppend(&text,
                    " The body falls a tick early: check that each shot's first position was "
                    "recorded before its first tick.");
  }
  if (result.first_step_rule && result.first_step_rule->position_from_velocity < c / 10) {
    absl::StrAppend(&text,
                    " The body waits out its first tick: check that the log reads the body "
                    "itself, not a copy that lags it.");
  }
  return text;
}

}  // namespace deadeye
