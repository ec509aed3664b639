#include "client/cli/report.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/cli/field_paths.h"
#include "client/cli/table.h"
#include "deadeye/client/cpp/rpc.h"

namespace deadeye::cli {
namespace {

using absl::StrCat;

// Rounding leaves such crumbs where the answer is zero.
constexpr double kCrumb = 1e-11;

std::string Number(double value, double noise = 0) {
  return absl::StrFormat("%.6g", std::abs(value) <= noise ? 0 : value);
}

std::string Degrees(double value) { return Number(value, kCrumb); }

double Length(const v1::Vec3& v) { return std::hypot(v.x(), v.y(), v.z()); }

// With no spaces, as flags take it.
std::string Vector(const v1::Vec3& v, double noise = 0) {
  noise = std::max(noise, kCrumb * Length(v));
  return StrCat(Number(v.x(), noise), ",", Number(v.y(), noise), ",", Number(v.z(), noise));
}

// The fewest digits that give the same number back, for settings to paste.
std::string Exact(double value) {
  std::array<char, 32> digits;
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

std::string If(bool shown, const std::string& text) { return shown ? text : ""; }

template <typename Enum>
std::string Name(Enum value) {
  const auto* known = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByNumber(value);
  return known ? ShortName(*known) : StrCat(value);
}

template <typename Enum>
std::string Words(Enum value) {
  return absl::StrReplaceAll(Name(value), {{"_", " "}});
}

std::string Section(const std::string& title, const Table& table) {
  const std::string rows = table.ToString();
  return If(!rows.empty(), StrCat("\n", If(!title.empty(), title + "\n"), rows));
}

ExitCode Judge(int outcome) {
  if (outcome == v1::OUTCOME_HIT) return ExitCode::kHit;
  return outcome == v1::OUTCOME_INVALID ? ExitCode::kBadInput : ExitCode::kNoShot;
}

std::string EngineLine(const v1::Physics& physics) {
  return If(physics.engine() != v1::ENGINE_UNSPECIFIED,
            StrCat("\nengine ", Name(physics.engine()), ": gravity ", Vector(physics.gravity()),
                   ", damping ", Number(physics.linear_damping()), ", time step ",
                   Number(physics.time_step()), "\n"));
}

template <typename Response>
Report Finish(const Response& response, const std::string& text, ExitCode exit_code) {
  return {text + EngineLine(response.physics()),
          {response.warnings().begin(), response.warnings().end()},
          exit_code};
}

std::string ObstacleName(const v1::Contact& contact) {
  return contact.obstacle_name().empty() ? StrCat("obstacle ", contact.obstacle_index())
                                         : contact.obstacle_name();
}

// Cells that say nothing new stay empty, so a plain question gets a small table.
Table::Row ShotRow(const std::string& label, const v1::Solution& shot, const v1::Physics& physics) {
  const double size = Length(shot.impact_position()) + shot.launch_speed() * shot.flight_time();
  const bool flat = shot.has_angle_degrees();
  return {
      {"shot", label},
      {"launch velocity", Vector(shot.launch_velocity())},
      {"speed", Number(shot.launch_speed())},
      {"angle", If(flat, Degrees(shot.angle_degrees()))},
      {"yaw", If(!flat, Degrees(shot.yaw_degrees()))},
      {"pitch", Degrees(shot.pitch_degrees())},
      {"mount yaw", If(shot.has_mount_yaw_degrees(), Degrees(shot.mount_yaw_degrees()))},
      {"mount pitch", If(shot.has_mount_pitch_degrees(), Degrees(shot.mount_pitch_degrees()))},
      {"flight time", Number(shot.flight_time())},
      {"impact", Vector(shot.impact_position())},
      {"launch time", If(shot.launch_time() != 0, Number(shot.launch_time()))},
      {"muzzle", If(Length(shot.launch_position()) != 0, Vector(shot.launch_position()))},
      {"gravity", If(Vector(shot.gravity()) != Vector(physics.gravity()), Vector(shot.gravity()))},
      {"miss", If(shot.miss_distance() > 1e-7 * size, Number(shot.miss_distance()))},
      {"speed change", If(shot.speed_change() != 0, Number(shot.speed_change()))},
      {"iterations", If(shot.iterations() != 0, StrCat(shot.iterations()))},
      {"ends at", If(shot.has_ending(), Vector(shot.ending().position()))},
  };
}

std::string AdviceText(const v1::Advice& advice, const v1::Physics& physics) {
  Table reasons;
  for (const v1::HoldReason& reason : advice.reasons()) {
    const bool measured = reason.reason() != v1::REASON_NO_SHOT;
    reasons.Add({{"reason", Words(reason.reason())},
                 {"value", If(measured, Number(reason.value()))},
                 {"threshold", If(measured, Number(reason.threshold()))},
                 {"wait", If(reason.has_wait_time(), Number(reason.wait_time()))},
                 {"at", If(reason.has_point(), Vector(reason.point()))},
                 {"obstacle", reason.obstacle_name()}});
  }
  Table goal;
  if (advice.has_goal_shot()) goal.Add(ShotRow("at the goal", advice.goal_shot(), physics));
  const bool waits = advice.has_wait_time() && advice.wait_time() > 0;
  return StrCat("\nadvice: ", Words(advice.verdict()),
                If(waits, " for " + Number(advice.wait_time())), "\n", reasons.ToString(),
                Section("", goal));
}

template <typename Response>
std::string ShotsText(const Response& response) {
  const v1::Physics& physics = response.physics();
  Table shots;
  for (int i = 0; i < response.solutions_size(); ++i) {
    shots.Add(ShotRow(StrCat(i + 1), response.solutions(i), physics));
  }
  if (response.has_nearest()) shots.Add(ShotRow("nearest", response.nearest(), physics));

  Table rejected;
  for (const v1::RejectedShot& shot : response.rejected_shots()) {
    const std::string cause = If(shot.has_contact(), " by " + ObstacleName(shot.contact()));
    rejected.Add(ShotRow(Words(shot.reason()) + cause, shot.solution(), physics));
  }
  Table scattered;
  for (const v1::ScatteredShot& shot : response.scattered_shots()) {
    Table::Row row = ShotRow(Words(shot.outcome()), shot.solution(), physics);
    row.emplace_back("from target", Number(shot.target_distance()));
    scattered.Add(std::move(row));
  }
  return StrCat(Words(response.outcome()),
                If(response.has_required_speed(),
                   ": the least speed that hits is " + Number(response.required_speed())),
                "\n", shots.ToString(), Section("rejected", rejected),
                Section("scattered", scattered));
}

Report Describe(const v1::ComputeFiringSolutionResponse& response) {
  return Finish(response, ShotsText(response), Judge(response.outcome()));
}

Report Describe(const v1::ComputeInterceptResponse& response) {
  const std::string advice =
      If(response.has_advice(), AdviceText(response.advice(), response.physics()));
  Table windows;
  for (const v1::FiringWindow& window : response.firing_windows()) {
    windows.Add({{"opens", Number(window.opens())},
                 {"best", Number(window.best().launch_time())},
                 {"closes", Number(window.closes())}});
  }
  return Finish(response, ShotsText(response) + Section("firing windows", windows) + advice,
                Judge(response.outcome()));
}

Report Describe(const v1::ComputeRangeResponse& response) {
  Table range;
  range.Add({{"range", Number(response.range())},
             {"pitch", Degrees(response.pitch_degrees())},
             {"flight time", Number(response.flight_time())},
             {"landing", Vector(response.landing_position())}});
  Table zone;
  for (const v1::Reach& reach : response.danger_zone()) {
    const double noise = 1e-6 * reach.greatest_reach();  // Its edges come from a search.
    zone.Add({{"bearing", Degrees(reach.bearing_degrees())},
              {"least reach", Number(reach.least_reach(), noise)},
              {"greatest reach", Number(reach.greatest_reach())},
              {"nearest point", Vector(reach.nearest_point(), noise)},
              {"farthest point", Vector(reach.farthest_point(), noise)}});
  }
  const bool lands = response.outcome() == v1::OUTCOME_HIT;
  const std::string head = lands ? range.ToString() : Words(response.outcome()) + "\n";
  return Finish(response, head + Section("danger zone", zone), Judge(response.outcome()));
}

template <typename Point>
Table::Row PointRow(const std::string& event, const Point& point) {
  return {{"event", event},
          {"time", Number(point.time())},
          {"position", Vector(point.position())},
          {"velocity", Vector(point.velocity())}};
}

Report Describe(const v1::ComputeTrajectoryResponse& response) {
  std::multimap<double, Table::Row> in_order;
  const auto add = [&](const std::string& event, const auto& point) {
    in_order.emplace(point.time(), PointRow(event, point));
  };
  if (response.has_apex()) add("apex", response.apex());
  for (const v1::Contact& contact : response.contacts())
    add("hits " + ObstacleName(contact), contact);
  if (response.has_landing()) {
    add("landing" +
            If(response.has_landing_tick(), StrCat(" (tick ", response.landing_tick(), ")")),
        response.landing());
  }
  const v1::EndReason end = response.ending().reason();
  if (response.has_ending() && end != v1::END_REASON_LANDED && end != v1::END_REASON_OBSTACLE) {
    add(Words(end), response.ending());
  }
  Table events;
  for (const auto& [time, row] : in_order) events.Add(row);
  Table points;
  for (const v1::TrajectoryPoint& point : response.points()) points.Add(PointRow("", point));
  const std::string head = in_order.empty() ? "it never comes down\n" : events.ToString();
  return Finish(response, head + Section("", points),
                end == v1::END_REASON_NOT_CONVERGED ? ExitCode::kNoShot : ExitCode::kHit);
}

Report Describe(const v1::ComputeThrowResponse& response) {
  Table throws;
  const auto add = [&](const std::string& label, const v1::Throw& route) {
    Table::Row row = ShotRow(label, route.solution(), response.physics());
    std::erase_if(row, [](const auto& cell) { return cell.first == "miss"; });
    std::vector<std::string> names;
    for (const v1::Contact& contact : route.contacts()) names.push_back(ObstacleName(contact));
    names.erase(std::unique(names.begin(), names.end()), names.end());
    row.emplace_back("from target", Number(route.distance()));
    row.emplace_back("success", Number(route.success_share()));
    row.emplace_back("bounces", StrCat(route.contacts_size()));
    row.emplace_back("off", absl::StrJoin(names, ", "));
    throws.Add(std::move(row));
  };
  for (int i = 0; i < response.throws_size(); ++i) add(StrCat(i + 1), response.throws(i));
  if (response.has_nearest()) add("nearest", response.nearest());
  return Finish(response, StrCat(Words(response.outcome()), "\n", throws.ToString()),
                Judge(response.outcome()));
}

Report Describe(const v1::ComputeBestShotResponse& response) {
  Table shot;
  if (response.has_solution()) {
    Table::Row row = ShotRow("", response.solution(), response.physics());
    row.emplace_back("hit chance", Number(response.hit_chance()));
    row.emplace_back("damage", Number(response.expected_damage()));
    row.emplace_back("to allies", If(response.allies_size() > 0, Number(response.ally_damage())));
    shot.Add(std::move(row));
  }
  Table bodies;
  const auto add = [&](const char* side, const auto& results) {
    for (int i = 0; i < results.size(); ++i) {
      bodies.Add({{"body", StrCat(side, " ", i)},
                  {"name", results[i].name()},
                  {"position", Vector(results[i].position())},
                  {"velocity", Vector(results[i].velocity())},
                  {"hit chance", Number(results[i].hit_chance())},
                  {"damage", Number(results[i].expected_damage())},
                  {"part", results[i].part()}});
    }
  };
  add("enemy", response.enemies());
  add("ally", response.allies());
  return Finish(response,
                StrCat(Words(response.outcome()), "\n", shot.ToString(), Section("", bodies)),
                Judge(response.outcome()));
}

Report Describe(const v1::ComputeVolleyResponse& response) {
  ExitCode worst = ExitCode::kHit;
  for (const int outcome : response.outcomes()) worst = std::max(worst, Judge(outcome));
  return {.exit_code = worst};
}

ExitCode Judge(const v1::Answer& answer) {
  if (answer.has_range()) return Judge(answer.range().outcome());
  if (answer.has_firing_solution()) return Judge(answer.firing_solution().outcome());
  if (answer.has_intercept()) return Judge(answer.intercept().outcome());
  if (answer.has_volley()) return Describe(answer.volley()).exit_code;
  if (answer.has_trajectory()) return Describe(answer.trajectory()).exit_code;
  if (answer.has_throw_()) return Judge(answer.throw_().outcome());
  if (answer.has_best_shot()) return Judge(answer.best_shot().outcome());
  return ExitCode::kBadInput;
}

// A stream's reply holds its answers in the same field as a batch's.
Report Describe(const v1::ComputeBatchResponse& response) {
  ExitCode worst = ExitCode::kHit;
  for (const v1::Answer& answer : response.answers()) worst = std::max(worst, Judge(answer));
  return {.exit_code = worst};
}

std::string RuleJson(const v1::StepRule& rule) {
  return StrCat(R"({"velocity_from_velocity": )", Exact(rule.velocity_from_velocity()),
                R"(, "velocity_from_gravity": )", Exact(rule.velocity_from_gravity()), ",\n      ",
                R"("position_from_velocity": )", Exact(rule.position_from_velocity()),
                R"(, "position_from_gravity": )", Exact(rule.position_from_gravity()), "}");
}

std::string RuleRow(const v1::StepRule& rule) {
  return StrCat(Exact(rule.velocity_from_velocity()), ",", Exact(rule.velocity_from_gravity()), ",",
                Exact(rule.position_from_velocity()), ",", Exact(rule.position_from_gravity()));
}

std::string SettingsText(const v1::World& world) {
  const std::string step = Exact(world.time_step());
  const std::string x = Exact(world.gravity().x());
  const std::string y = Exact(world.gravity().y());
  const std::string z = Exact(world.gravity().z());
  const bool first = world.has_first_step_rule();
  const std::string json = StrCat(
      "  \"world\": {\n    \"engine\": \"", v1::Engine_Name(world.engine()), R"(", "time_step": )",
      step, ",\n    ", R"("gravity": {"x": )", x, R"(, "y": )", y, R"(, "z": )", z, "},\n",
      R"(    "step_rule": )", RuleJson(world.step_rule()),
      If(first, ",\n    \"first_step_rule\": " + RuleJson(world.first_step_rule())), "\n  }\n");
  const std::string flags =
      StrCat("  --engine=", Name(world.engine()), " --time_step=", step, " --gravity=", x, ",", y,
             ",", z, " --step_rule=", RuleRow(world.step_rule()),
             If(first, " --first_step_rule=" + RuleRow(world.first_step_rule())), "\n");
  return StrCat("\npaste into a request\n", json, "\nor onto a command line\n", flags);
}

Report Describe(const v1::CalibrateEngineResponse& response) {
  const std::string head =
      StrCat(Words(response.outcome()), ": ", Printable(response.message()), "\n");
  const std::vector warnings(response.warnings().begin(), response.warnings().end());
  if (response.outcome() != v1::CALIBRATION_OUTCOME_FITTED) {
    return {.text = head, .warnings = warnings, .exit_code = ExitCode::kNoShot};
  }
  Table presets;
  for (const v1::PresetFit& fit : response.presets()) {
    presets.Add({{"engine", Name(fit.engine())},
                 {"linear_damping", If(fit.has_linear_damping(), Number(fit.linear_damping()))},
                 {"substeps", If(fit.has_substeps(), StrCat(fit.substeps()))},
                 {"error left", Number(fit.max_error())}});
  }
  return {.text = StrCat(head, "error left: ", Number(response.max_error()), "\n",
                         SettingsText(response.world()), Section("presets that fit", presets)),
          .warnings = warnings};
}

Report Describe(const v1::PutLevelResponse& response) {
  return {.text = Printable(response.level_id()) + "\n",
          .warnings = {response.warnings().begin(), response.warnings().end()}};
}

Report Describe(const v1::GetServerInfoResponse& response) {
  Table limits;
  for (const auto& [name, value] :
       std::map<std::string, int64_t>(response.limits().begin(), response.limits().end())) {
    limits.Add({{"limit", name}, {"value", StrCat(value)}});
  }
  Table engines;
  for (const v1::Physics& physics : response.engines()) {
    engines.Add({{"engine", Name(physics.engine())},
                 {"gravity", Vector(physics.gravity())},
                 {"damping", Number(physics.linear_damping())},
                 {"time step", If(physics.time_step() != 0, Number(physics.time_step()))},
                 {"substeps", If(physics.substeps() != 0, StrCat(physics.substeps()))},
                 {"speed cap", If(physics.speed_cap() != 0, Number(physics.speed_cap()))}});
  }
  return {.text = StrCat("deadeye ", Printable(response.version()), ", volleys on ",
                         Printable(response.simd_target()), "\n", Section("", limits),
                         Section("", engines))};
}

template <typename Response>
absl::StatusOr<Report> DescribeAs(const std::string& bytes) {
  const absl::StatusOr<Response> response = internal::ParseResponse<Response>(bytes);
  if (!response.ok()) return response.status();
  return Describe(*response);
}

}  // namespace

absl::StatusOr<Report> Describe(api::Rpc rpc, const std::string& response) {
  switch (rpc) {
    case api::Rpc::kComputeRange:
      return DescribeAs<v1::ComputeRangeResponse>(response);
    case api::Rpc::kComputeFiringSolution:
      return DescribeAs<v1::ComputeFiringSolutionResponse>(response);
    case api::Rpc::kComputeIntercept:
      return DescribeAs<v1::ComputeInterceptResponse>(response);
    case api::Rpc::kComputeVolley:
      return DescribeAs<v1::ComputeVolleyResponse>(response);
    case api::Rpc::kComputeTrajectory:
      return DescribeAs<v1::ComputeTrajectoryResponse>(response);
    case api::Rpc::kComputeThrow:
      return DescribeAs<v1::ComputeThrowResponse>(response);
    case api::Rpc::kComputeBestShot:
      return DescribeAs<v1::ComputeBestShotResponse>(response);
    case api::Rpc::kComputeBatch:
    case api::Rpc::kStreamBatches:
      return DescribeAs<v1::ComputeBatchResponse>(response);
    case api::Rpc::kCalibrateEngine:
      return DescribeAs<v1::CalibrateEngineResponse>(response);
    case api::Rpc::kGetServerInfo:
      return DescribeAs<v1::GetServerInfoResponse>(response);
    case api::Rpc::kPutLevel:
      return DescribeAs<v1::PutLevelResponse>(response);
  }
  return absl::InternalError("no such RPC");
}

}  // namespace deadeye::cli
