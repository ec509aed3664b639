#include "server/api/json.h"

#include <string>

#include "google/protobuf/util/message_differencer.h"
#include "tests/server/harness.h"

namespace deadeye::api {
namespace {

using google::protobuf::util::MessageDifferencer;

// The text means the same to us as `reference` does to Protocol Buffers.
void ExpectMeans(Rpc rpc, const std::string& json, const std::string& reference) {
  const absl::StatusOr<std::string> wire = RequestFromJson(rpc, json, {});
  ASSERT_TRUE(wire.ok()) << json << ": " << wire.status();
  const std::unique_ptr<Message> ours = NewRequest(rpc);
  ASSERT_TRUE(ours->ParseFromString(*wire));
  EXPECT_TRUE(MessageDifferencer::Equals(*ours, *NewRequest(rpc, reference))) << json;
}

void ExpectRefused(const std::string& json, const std::string& start) {
  EXPECT_TRUE(Refused(RequestFromJson(Rpc::kComputeVolley, json, {}), start)) << json;
}

TEST(Json, EveryExampleAgreesWithProtocolBuffersInEitherSpelling) {
  for (const auto& [name, rpc, json, expect] : ReadExamples("examples.jsonl")) {
    const std::unique_ptr<Message> request = NewRequest(rpc, json);
    ExpectMeans(rpc, json, json);
    ExpectMeans(rpc, ToJson(*request), json);  // In camel case.

    const std::string wire = Send(rpc, request->SerializeAsString()).value_or("");
    for (const bool indent : {false, true}) {
      const std::unique_ptr<Message> printed = ParseResponse(rpc, "");
      ParseJson(ResponseToJson(rpc, wire, indent), *printed);
      EXPECT_TRUE(MessageDifferencer::Equals(*printed, *ParseResponse(rpc, wire))) << name;
    }
  }
}

TEST(Json, TakesEveryFormOfAValue) {
  constexpr Rpc kVolley = Rpc::kComputeVolley;
  ExpectMeans(kVolley, R"({"speeds": ["1.5", -2e1, 1E+2, 5e-324, 1e-999, 0.30000000000000004]})",
              R"({"speeds": [1.5, -20, 100, 5e-324, 0, 0.30000000000000004]})");
  ExpectMeans(kVolley, R"({"speeds": [Infinity, "-Infinity", "1e999"]})",
              R"({"speeds": ["Infinity", "-Infinity", "Infinity"]})");
  ExpectMeans(kVolley, R"({"row_ids": [18446744073709551615, "7", 5.0, 1e3]})",
              R"({"row_ids": ["18446744073709551615", 7, 5, 1000]})");
  ExpectMeans(kVolley, R"({"arc": 2, "scatter": {"count": "-3"}})",
              R"({"arc": "ARC_LATEST", "scatter": {"count": -3}})");
  ExpectMeans(kVolley, R"({"world": null, "speeds": null, "arc": null, "row_ids": [],
                           "projectile": {"lateral": null, "speed": 0, "flight_time": null}})",
              R"({"projectile": {"speed": 0}})");
  ExpectMeans(kVolley, R"({"world": {"obstacles": [{"name": "\u00e9\ud83c\udfaf\n"}]}})",
              R"({"world": {"obstacles": [{"name": "é🎯\n"}]}})");
  for (const char* nothing : {"", " \r\n", "\xEF\xBB\xBF{}\r\n"})
    ExpectMeans(kVolley, nothing, "{}");
}

TEST(Json, ABareNanIsRefusedByItsPath) {
  EXPECT_TRUE(Refused(SendJson(Rpc::kComputeRange, R"({"projectile": {"speed": NaN}})"),
                      "projectile.speed: is NaN"));
}

TEST(Json, AValueOfTheWrongKindIsRefusedByItsPath) {
  ExpectRefused("[]", "request: is a list; must be an object");
  ExpectRefused("null", "request: is null; must be an object");
  ExpectRefused(R"({"world": {"gravity": [0, -9, 0]}})",
                "world.gravity: is a list; must be an object");
  ExpectRefused(R"({"world": {"obstacles": [{}, 5]}})",
                "world.obstacles[1]: is 5; must be an object");
  ExpectRefused(R"({"world": {"obstacles": [{"name": 5}]}})", "world.obstacles[0].name: is 5");
  ExpectRefused(R"({"speeds": 5})", "speeds: is 5; must be a list");
  ExpectRefused(R"({"targetPositions": [[1, 2, 3]]})",
                "target_positions[0]: is a list; must be a number");
  for (const std::string bad : {"true", "{}", R"("")", R"(" 1")", R"("1,5")", R"("0x10")"}) {
    ExpectRefused(R"({"speeds": [1, )" + bad + "]}", "speeds[1]: is ");
  }
  for (const std::string bad : {"1.5", "2147483648", "NaN", "1e10"}) {
    ExpectRefused(R"({"scatter": {"count": )" + bad + "}}", "scatter.count: is " + bad);
  }
  ExpectRefused(R"({"row_ids": [-1]})", "row_ids[0]: is -1");
  ExpectRefused(R"({"row_ids": [18446744073709551616]})", "row_ids[0]: is 1844");
  ExpectRefused(R"({"outputs": {"launch_times": 1}})", "outputs.launch_times: is 1; must be true");
  ExpectRefused(R"({"projectile": {"speed": 1e999}})", "projectile.speed: ");
}

TEST(Json, AFieldMustBeKnownAndGivenOnce) {
  ExpectRefused(R"({"world": {"wind": {"X": 1}}})",
                "world.wind.X: is an unknown field; Vec3 has x, y, z");
  ExpectRefused(R"({"wall": null})", "wall: is an unknown field");
  ExpectRefused(R"({"row_ids": [], "rowIds": []})", "row_ids: is given twice");
  ExpectRefused(R"({"projectile": {"speed": 1, "least_speed": {}}})",
                "projectile.least_speed: is given with speed");
}

TEST(Json, ACallersTextIsEscapedAndCutShort) {
  ExpectRefused(R"({"a\n\u001b": 1})", R"(a\n\x1b: is an unknown field)");
  ExpectRefused("{\"" + std::string(9000, 'a') + "\": 1}", std::string(64, 'a') + "...: ");
  EXPECT_EQ(ErrorJson(absl::InvalidArgumentError("a: \"b\"\n")),
            R"({"code":3,"message":"a: \"b\"\n"})");
}

TEST(Json, BrokenTextIsRefusedWithItsPlace) {
  ExpectRefused("{\n  \"world\": {\"up\": x}}", "world.up: is not valid JSON at line 2, column 19");
  for (const std::string& broken : {std::string("{} {}"), std::string("{"), std::string("{}\0x", 4),
                                    std::string("{\"\xFF\": 1}"), std::string(R"({"wall": 1,,)")}) {
    ExpectRefused(broken, "request: is not valid JSON");
  }
}

TEST(Json, NestingIsLimited) {
  ExpectRefused(std::string(1'000'000, '['), "request: is nested more than 32 deep");
  const std::string json = R"({"world": {"obstacles": []}})";
  EXPECT_TRUE(RequestFromJson(Rpc::kComputeRange, json, {.max_json_depth = 3}).ok());
  EXPECT_TRUE(Refused(RequestFromJson(Rpc::kComputeRange, json, {.max_json_depth = 2}),
                      "request: is nested"));
}

TEST(Json, ResponsesHaveTheProtosNamesZerosEmptyListsAndShortNumbers) {
  const auto response = FromJson<v1::ComputeTrajectoryResponse>(
      R"({"landing": {"time": 0.1, "position": {"x": 1e-7}}, "landingTick": 5})");
  EXPECT_EQ(ResponseToJson(Rpc::kComputeTrajectory, response.SerializeAsString(), false),
            R"({"points":[],"landing":{"time":0.1,"position":{"x":1e-07,"y":0,"z":0}},)"
            R"("landing_tick":"5","contacts":[],"warnings":[]})");
}

TEST(Json, ABadQueryFailsAloneWithTheErrorOfItsOwnCall) {
  const std::string good = R"({"range": {"projectile": {"speed": 9}}})";
  const std::string typo = R"({"target": {"samples": [{"tme": [{}, [1]]}], "radius": 1}})";
  const auto reply = SendJson(
      Rpc::kComputeBatch,
      R"({"queries": [{"intercept": )" + typo + "}, " + good +
          R"(, 5, [{}], null, {"ranges": {}}, {"range": 5}, {"range": {}, "volley": {}}, )" + good +
          R"(], "world": {"gravity": {"y": -1}}})");
  ASSERT_TRUE(reply.ok()) << reply.status();
  const auto batch = FromJson<v1::ComputeBatchResponse>(*reply);
  ASSERT_EQ(batch.answers_size(), 9);
  EXPECT_EQ(batch.answers(0).error().message(),
            SendJson(Rpc::kComputeIntercept, typo).status().message());
  for (const int i : {1, 8}) EXPECT_NEAR(batch.answers(i).range().range(), 81, 1e-9);
  for (int i = 2; i < 8; ++i) {
    const v1::Error& error = batch.answers(i).error();
    EXPECT_EQ(error.code(), 3);
    EXPECT_TRUE(error.message().starts_with("queries[" + std::to_string(i) + "]"))
        << error.message();
  }
}

}  // namespace
}  // namespace deadeye::api
