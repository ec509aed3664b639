#include <cmath>
#include <numeric>

#include "tests/server/harness.h"

namespace deadeye::api {
namespace {

using google::protobuf::Value;

std::vector<double> Numbers(const Value& value) {
  if (!value.has_list_value()) return {value.number_value()};
  std::vector<double> numbers;
  for (const Value& item : value.list_value().values()) numbers.push_back(item.number_value());
  return numbers;
}

void Set(v1::Vec3* to, const Value& from) {
  const std::vector<double> xyz = Numbers(from);
  to->set_x(xyz[0]);
  to->set_y(xyz[1]);
  to->set_z(xyz[2]);
}

std::vector<double> Each(const v1::ComputeInterceptResponse& response,
                         double (v1::Solution::*number)() const) {
  std::vector<double> numbers;
  for (const v1::Solution& solution : response.solutions()) numbers.push_back((solution.*number)());
  return numbers;
}

void ExpectClose(const std::vector<double>& got, const std::vector<double>& wanted, bool degrees) {
  ASSERT_EQ(got.size(), wanted.size());
  for (size_t i = 0; i < got.size(); ++i) {
    EXPECT_NEAR(got[i], wanted[i], degrees ? 1e-4 : 1e-6 * std::abs(wanted[i]));
  }
}

TEST(KnownAnswers, EveryInterceptHasItsFlightTimesAloneAndInAVolley) {
  const auto rows = ReadRows("intercepts.jsonl");
  ASSERT_EQ(rows.size(), 1200);
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto& row = rows[i].fields();
    SCOPED_TRACE("line " + std::to_string(i + 1) + ", " + row.at("family").string_value());
    std::vector<double> times = Numbers(row.at("times"));
    std::erase_if(times, [](double time) { return time > 1e12; });

    v1::ComputeInterceptRequest single;
    Set(single.mutable_world()->mutable_gravity(), row.at("gravity"));
    single.mutable_projectile()->set_speed(row.at("speed").number_value());
    Set(single.mutable_target()->mutable_position(), row.at("target_position"));
    Set(single.mutable_target()->mutable_velocity(), row.at("target_velocity"));
    Set(single.mutable_target()->mutable_acceleration(), row.at("target_acceleration"));
    const auto shots = Ask<v1::ComputeInterceptResponse>(Rpc::kComputeIntercept, single);
    const v1::Outcome outcome = times.empty() ? v1::OUTCOME_OUT_OF_REACH : v1::OUTCOME_HIT;
    EXPECT_EQ(shots.outcome(), outcome);
    ExpectClose(Each(shots, &v1::Solution::flight_time), times, false);

    v1::ComputeVolleyRequest volley;
    *volley.mutable_world() = single.world();
    volley.add_speeds(single.projectile().speed());
    for (double x : Numbers(row.at("target_position"))) volley.add_target_positions(x);
    for (double x : Numbers(row.at("target_velocity"))) volley.add_target_velocities(x);
    for (double x : Numbers(row.at("target_acceleration"))) volley.add_target_accelerations(x);
    if (times.empty()) times = {0};
    for (const v1::Arc arc : {v1::ARC_UNSPECIFIED, v1::ARC_SOONEST, v1::ARC_LATEST}) {
      volley.set_arc(arc);
      const auto columns = Ask<v1::ComputeVolleyResponse>(Rpc::kComputeVolley, volley);
      ASSERT_EQ(columns.outcomes_size(), 1);
      EXPECT_EQ(columns.outcomes(0), outcome);
      ExpectClose({columns.flight_times(0)}, {arc == v1::ARC_LATEST ? times.back() : times[0]},
                  false);
    }
  }
}

// What each key of a pitfall's `expect` stands for.
std::vector<double> Measure(const std::string& key, const std::string& wire) {
  if (key == "range" || key == "pitch_degrees") {
    v1::ComputeRangeResponse reach;
    EXPECT_TRUE(reach.ParseFromString(wire));
    return {key == "range" ? reach.range() : reach.pitch_degrees()};
  }
  v1::ComputeInterceptResponse shots;  // A firing solution has the same fields.
  EXPECT_TRUE(shots.ParseFromString(wire));
  if (key == "required_speed") return {shots.required_speed()};
  if (key == "flight_times") return Each(shots, &v1::Solution::flight_time);
  if (key == "angles_degrees") return Each(shots, &v1::Solution::angle_degrees);
  std::vector<double> pitches = Each(shots, &v1::Solution::pitch_degrees);
  if (key == "first_pitch_degrees") {
    pitches.resize(1);
  } else {
    EXPECT_EQ(key, "pitches_degrees");
  }
  return pitches;
}

TEST(KnownAnswers, EveryPitfallGetsItsRightAnswer) {
  for (const auto& [name, rpc, json, expect] : ReadExamples("pitfalls.jsonl")) {
    const auto wire = Send(rpc, NewRequest(rpc, json)->SerializeAsString());
    ASSERT_TRUE(wire.ok()) << name << ": " << wire.status();
    const auto response = FromJson<google::protobuf::Struct>(ToJson(*ParseResponse(rpc, *wire)));
    for (const auto& [key, value] : expect.fields()) {
      SCOPED_TRACE(::testing::Message() << name << ": " << key);
      if (key == "outcome") {
        EXPECT_EQ(response.fields().at(key).string_value(), value.string_value());
      } else {
        ExpectClose(Measure(key, *wire), Numbers(value), key.ends_with("degrees"));
      }
    }
  }
}

TEST(ServerInfo, GivesTheVersionEveryLimitAndEveryEngine) {
  const Limits limits{.max_obstacles = 7};
  const auto info =
      Ask<v1::GetServerInfoResponse>(Rpc::kGetServerInfo, v1::GetServerInfoRequest(), limits);
  EXPECT_FALSE(info.version().empty());
  EXPECT_FALSE(info.simd_target().empty());
  EXPECT_EQ(info.limits().size(), kLimitTable.size());
  EXPECT_EQ(info.limits().at("max_obstacles"), 7);
  EXPECT_EQ(info.limits().at("max_volley_shots"), 32'768);
  ASSERT_EQ(info.engines_size(), v1::Engine_ARRAYSIZE);
  for (int i = 0; i < info.engines_size(); ++i) EXPECT_EQ(info.engines(i).engine(), i);
  EXPECT_EQ(info.engines(v1::ENGINE_GODOT_4_3D).linear_damping(), 0.1);
}

TEST(Calibration, GivesAWorldThatFliesTheRecordedShots) {
  v1::CalibrateEngineRequest record;
  for (const Example& example : ReadExamples("examples.jsonl")) {
    if (example.rpc == Rpc::kCalibrateEngine) ParseJson(example.json, record);
  }
  const auto fit = Ask<v1::CalibrateEngineResponse>(Rpc::kCalibrateEngine, record);
  ASSERT_EQ(fit.outcome(), v1::CALIBRATION_OUTCOME_FITTED) << fit.message();

  v1::ComputeTrajectoryRequest flight;
  *flight.mutable_world() = fit.world();
  *flight.mutable_launch_velocity() = record.shots(0).launch_velocity();
  flight.add_times(8 * record.time_step());
  const auto path = Ask<v1::ComputeTrajectoryResponse>(Rpc::kComputeTrajectory, flight);
  ASSERT_EQ(path.points_size(), 1);
  EXPECT_NEAR(path.points(0).position().x(), record.shots(0).positions(8).x(), 1e-9);
  EXPECT_NEAR(path.points(0).position().y(), record.shots(0).positions(8).y(), 1e-9);
}

TEST(Metrics, ShotsAreCountedByOutcome) {
  v1::ComputeBatchRequest batch = FromJson<v1::ComputeBatchRequest>(R"({"queries": [
      {"volley": {}}, {"range": {"projectile": {"speed": 9}}}, {"intercept": {}},
      {"firing_solution": {"projectile": {"speed": 9}, "target_position": {"x": 900}}}]})");
  v1::ComputeVolleyRequest& volley = *batch.mutable_queries(0)->mutable_volley();
  for (int row = 0; row < 1000; ++row) {
    for (const double x : {row < 700 ? 10.0 : 1000.0, 0.0, 0.0}) volley.add_target_positions(x);
    volley.add_speeds(row < 990 ? 30 : -1);
  }
  const auto reply =
      Service().Call(Rpc::kComputeBatch, Encoding::kBinary, batch.SerializeAsString());
  ASSERT_TRUE(reply.ok()) << reply.status();
  EXPECT_EQ(reply->shots[v1::OUTCOME_HIT], 701);
  EXPECT_EQ(reply->shots[v1::OUTCOME_OUT_OF_REACH], 291);
  EXPECT_EQ(reply->shots[v1::OUTCOME_INVALID], 10);
  EXPECT_EQ(std::reduce(reply->shots.begin(), reply->shots.end()), 1002);
}

}  // namespace
}  // namespace deadeye::api
