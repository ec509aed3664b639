#include <string>

#include "tests/server/harness.h"

namespace deadeye::api {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)
constexpr auto kExhausted = absl::StatusCode::kResourceExhausted;

std::string Repeat(const std::string& text, size_t count, const std::string& between = "") {
  std::string all;
  for (size_t i = 0; i < count; ++i) all.append(i > 0 ? between : "").append(text);
  return all;
}

// The request is refused alike as binary and as JSON.
void ExpectRefused(Rpc rpc, const std::string& json, const std::string& start,
                   const Limits& limits = {},
                   absl::StatusCode code = absl::StatusCode::kInvalidArgument) {
  const auto reply = Send(rpc, NewRequest(rpc, json)->SerializeAsString(), limits);
  EXPECT_TRUE(Refused(reply, start, code)) << json;
  EXPECT_EQ(SendJson(rpc, json, limits).status(), reply.status());
}

// The request just fits `limit`.
void ExpectLimit(Rpc rpc, const std::string& json, int64_t Limits::* limit, int64_t needed,
                 const std::string& start,
                 absl::StatusCode code = absl::StatusCode::kInvalidArgument) {
  Limits limits;
  limits.*limit = needed;
  EXPECT_EQ(SendJson(rpc, json, limits).status(), absl::OkStatus()) << json;
  limits.*limit = needed - 1;
  ExpectRefused(rpc, json, start, limits, code);
}

TEST(BadInput, IsRefusedByItsPathInTheSameWordsAsBinaryAndAsJson) {
  const auto intercept = [](const std::string& target, const std::string& start) {
    ExpectRefused(Rpc::kComputeIntercept,
                  R"({"projectile": {"speed": 9}, "target": )" + target + "}", start);
  };
  intercept(R"({"velocity": {"z": "NaN"}})", "target.velocity.z: is NaN");
  intercept(R"({"position": {"x": "-Infinity"}})", "target.position.x: is -inf");
  intercept(R"({"samples": [{}, {"time": 1.1e12}]})", "target.samples[1].time: is 1.1e12");
  intercept("null", "target: is missing");
  ExpectRefused(Rpc::kComputeIntercept, R"({"target": {}})", "projectile: is missing");
  ExpectRefused(Rpc::kComputeFiringSolution, "{}", "projectile: is missing");
  ExpectRefused(Rpc::kComputeRange, "{}", "projectile: is missing");
  ExpectRefused(Rpc::kComputeRange, R"({"projectile": {"speed": 0}})", "projectile.speed: is 0");
  ExpectRefused(Rpc::kComputeVolley, R"({"target_positions": [1, 2, 3]})",
                "projectile: is missing");
  ExpectRefused(Rpc::kComputeVolley, R"({"target_positions": [1, 2, 3], "speeds": [1, 2]})",
                "speeds: ");
  ExpectRefused(Rpc::kCalibrateEngine, R"({"time_step": 1})", "gravity: is missing");
  ExpectRefused(Rpc::kComputeBatch, R"({"world": {"obstacles": [{}]}})", "world.obstacles[0]");
}

TEST(BadInput, AnUnknownEnumValueIsRefusedWithTheKnownOnes) {
  const std::string known = "; must be one of VIEW_UNSPECIFIED, VIEW_SIDE, VIEW_TOP_DOWN";
  for (const int view : {3, -1}) {
    v1::ComputeRangeRequest request;
    request.mutable_world()->set_view(static_cast<v1::View>(view));
    const std::string number = std::to_string(view);
    const std::string message = "world.view: is "s.append(number).append(known);
    EXPECT_TRUE(Refused(Send(Rpc::kComputeRange, request.SerializeAsString()), message));
    EXPECT_TRUE(
        Refused(SendJson(Rpc::kComputeRange, R"({"world": {"view": )" + number + "}}"), message));
  }
  EXPECT_TRUE(Refused(SendJson(Rpc::kComputeRange, R"({"world": {"view": "SIDE"}})"),
                      "world.view: is \"SIDE\"" + known));
}

TEST(BadInput, AnUnknownFieldIsRefusedAtAnyDepth) {
  const std::string second_obstacle = Nest(1, Nest(8, "") + Nest(8, Nest(77, "")));
  EXPECT_TRUE(Refused(Send(Rpc::kComputeRange, second_obstacle),
                      "world.obstacles[1]: has unknown field number 77"));
  for (int rpc = 0; rpc < kRpcCount; ++rpc) {
    if (static_cast<Rpc>(rpc) == Rpc::kStreamBatches) continue;
    EXPECT_TRUE(
        Refused(Send(static_cast<Rpc>(rpc), Nest(99, "")), "request: has unknown field number 99"));
  }
}

TEST(BadInput, BrokenBytesAreRefusedByThePathOfWhatHoldsThem) {
  const auto range = [](const std::string& wire) { return Send(Rpc::kComputeRange, wire); };
  for (const std::string& broken :
       {"\x0A\x05"s, "\x09\x01"s, "\x00\x00"s, "\x0B"s, "\x0F"s, std::string(11, '\xFF'),
        "\x0A" + std::string(9, '\xFF') + "\x01"}) {
    EXPECT_TRUE(Refused(range(broken), "request: is cut short"));
    EXPECT_TRUE(Refused(range(Nest(1, Nest(1, broken))), "world.gravity: is cut short"));
  }
  EXPECT_TRUE(
      Refused(range(Nest(1, Nest(1, "\x0D\0\0\0\0"s))), "world.gravity.x: has wire type 5"));
  EXPECT_TRUE(Refused(range("\x08\x01"), "world: has wire type 0"));
  EXPECT_TRUE(
      Refused(range(Nest(1, Nest(8, Nest(1, "\xC3(")))), "world.obstacles[0].name: is not UTF-8"));
  EXPECT_TRUE(Refused(Send(Rpc::kComputeVolley, Nest(4, "1234567")), "target_positions: ends in"));
  EXPECT_TRUE(Refused(Send(Rpc::kComputeVolley, Nest(15, "\x80")), "row_ids: ends in"));
}

TEST(Limits, EachAllowsItsValueAndRefusesOneMore) {
  const std::string ball = R"({"name": "ball", "sphere": {"center": {"x": 9}}})";
  const std::string world = R"({"world": {"obstacles": [)" + Repeat(ball, 3, ",") + "]}}";
  ExpectLimit(Rpc::kComputeBatch, world, &Limits::max_obstacles, 3,
              "world.obstacles: has more than 2 entries (max_obstacles)");
  ExpectLimit(Rpc::kComputeBatch, world, &Limits::max_name_bytes, 4, "world.obstacles[0].name: ");
  ExpectLimit(Rpc::kComputeBatch, world, &Limits::max_request_messages, 13,
              "world.obstacles.sphere.center: takes the call past its limit of 12 messages");
  ExpectLimit(Rpc::kComputeBatch, R"({"queries": [{}, {}]})", &Limits::max_batch_queries, 2,
              "queries: ");
  ExpectLimit(Rpc::kComputeTrajectory, R"({"times": [1, 2, 3]})", &Limits::max_trajectory_points, 3,
              "times: ");

  const std::string aim = R"({"projectile": {"speed": 9}, "target": )";
  ExpectLimit(Rpc::kComputeIntercept, aim + R"({"path": {"speed": 1, "waypoints": [{}, {}]}}})",
              &Limits::max_waypoints, 2, "target.path.waypoints: ");
  ExpectLimit(Rpc::kComputeIntercept, aim + R"({"samples": [{}, {"time": 1}]}})",
              &Limits::max_waypoints, 2, "target.samples: ");

  const std::string volley = R"({"speeds": [9, 9], "target_positions": [1, 0, 0, 2, 0, 0]})";
  ExpectLimit(Rpc::kComputeVolley, volley, &Limits::max_volley_shots, 2, "target_positions: ");
  ExpectLimit(Rpc::kComputeBatch,
              R"({"queries": [)" + Repeat(R"({"volley": )" + volley + "}", 2, ",") + "]}",
              &Limits::max_volley_shots, 4, "queries.volley.target_positions: ");
}

TEST(Limits, ARequestMayBeNoLargerAsTextOrAsBytes) {
  const std::string zeros = R"({"times": [)" + Repeat("0", 100, ",") + "]}";
  ExpectLimit(Rpc::kComputeTrajectory, zeros, &Limits::max_request_bytes, 803,
              "request: ", kExhausted);
  EXPECT_TRUE(Refused(SendJson(Rpc::kGetServerInfo, "{   }", {.max_request_bytes = 4}),
                      "request: ", kExhausted));
}

TEST(Limits, NoResponseIsLargerThanItsLimit) {
  for (const auto& [name, rpc, json, expect] : ReadExamples("examples.jsonl")) {
    if (rpc == Rpc::kStreamBatches || rpc == Rpc::kGetServerInfo) continue;
    const auto reply = Send(rpc, NewRequest(rpc, json)->SerializeAsString());
    ASSERT_TRUE(reply.ok()) << name;
    ExpectLimit(rpc, json, &Limits::max_response_bytes, std::ssize(*reply),
                "response: ", kExhausted);
  }
}

TEST(Limits, AVolleyTooLargeToAnswerIsRefusedBeforeAnyWork) {
  const std::string volley = R"({"projectile": {"speed": 30, "quadratic_drag": 0.01},
      "target_positions": [)" +
                             Repeat("9, 0, 0", 1000, ",") + "]}";
  const auto reply = Service({.max_response_bytes = 32'000})
                         .Call(Rpc::kComputeVolley, Encoding::kJson, volley,
                               [](int64_t) { return absl::AbortedError("it was being solved"); });
  EXPECT_EQ(reply.status().code(), kExhausted) << reply.status();
}

TEST(Limits, AnIntervalCannotAskForMorePointsThanTheLimit) {
  const std::string json = R"({"launch_velocity": {"y": 50}, "interval": 0.1})";
  EXPECT_TRUE(SendJson(Rpc::kComputeTrajectory, json).ok());
  EXPECT_TRUE(Refused(SendJson(Rpc::kComputeTrajectory, json, {.max_trajectory_points = 50}),
                      "interval: "));
}

TEST(Limits, AShotOutOfStepsIsNotConverged) {
  const auto request = NewRequest(Rpc::kComputeFiringSolution, R"({
      "projectile": {"speed": 30, "quadratic_drag": 0.01}, "target_position": {"x": 20}})");
  EXPECT_EQ(Ask<v1::ComputeFiringSolutionResponse>(Rpc::kComputeFiringSolution, *request,
                                                   {.max_steps_per_shot = 5})
                .outcome(),
            v1::OUTCOME_NOT_CONVERGED);
}

TEST(Limits, MegabytesOfEmptyMessagesAreRefusedWhereverTheyLie) {
  const auto empties = [](int number) { return Repeat(Nest(number, ""), 2'000'000); };
  const std::string obstacles = Nest(1, empties(8));
  EXPECT_TRUE(Refused(Send(Rpc::kComputeRange, obstacles), "world.obstacles: "));
  EXPECT_TRUE(Refused(Send(Rpc::kComputeBatch, empties(2)), "queries: "));
  EXPECT_TRUE(Refused(Send(Rpc::kComputeBatch, Nest(2, Nest(1, obstacles))),
                      "queries.range.world.obstacles: "));
  EXPECT_TRUE(Refused(Send(Rpc::kCalibrateEngine, empties(3)), "shots: "));
  EXPECT_TRUE(Refused(Send(Rpc::kComputeIntercept, Nest(8, empties(3))), "advice.walkable_area: "));
  EXPECT_TRUE(Refused(Send(Rpc::kComputeIntercept, Nest(8, empties(4))), "advice.allies: "));
  // One byte each on the wire, and eight in memory.
  EXPECT_TRUE(
      Refused(Send(Rpc::kComputeVolley, Nest(15, std::string(4'000'000, '\1'))), "row_ids: "));
}

}  // namespace
}  // namespace deadeye::api
