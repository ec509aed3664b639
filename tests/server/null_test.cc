// JavaScript writes NaN as null, and other slips of JSON that deserve the right form.
#include <string>

#include "gmock/gmock.h"
#include "tests/server/harness.h"

namespace deadeye::api {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

template <typename Response>
Response AskInJson(Rpc rpc, const std::string& json) {
  const absl::StatusOr<std::string> reply = SendJson(rpc, json);
  EXPECT_TRUE(reply.ok()) << reply.status();
  return FromJson<Response>(reply.value_or("{}"));
}

TEST(Null, ANumberIsReadAsZeroWithAWarningThatNamesIt) {
  const auto response = AskInJson<v1::ComputeFiringSolutionResponse>(
      Rpc::kComputeFiringSolution, R"({"projectile": {"speed": 30, "gravity_scale": null},
                                       "shooter": null, "targetPosition": {"x": null, "z": 9}})");
  EXPECT_NEAR(response.solutions().at(0).impact_position().x(), 0, 1e-9);
  EXPECT_THAT(response.warnings(),
              ElementsAre(StartsWith("projectile.gravity_scale: is null, and is read as unset"),
                          StartsWith("target_position.x: is null, and is read as 0")));
}

TEST(Null, InABatchEachAnswerHasItsOwnWarningsAndTheSharedOnes) {
  const auto batch = AskInJson<v1::ComputeBatchResponse>(Rpc::kComputeBatch, R"({"queries": [
      {"range": {"projectile": {"speed": 9}}}, {"range": {"height": null}},
      {"range": {"projectile": {"speed": 9}, "height": null}}],
      "world": {"gravity": {"x": null, "y": -9}}})");
  ASSERT_EQ(batch.answers_size(), 3);
  EXPECT_THAT(batch.answers(0).range().warnings(), ElementsAre(StartsWith("world.gravity.x: ")));
  EXPECT_EQ(batch.answers(1).error().code(), 3);
  EXPECT_THAT(batch.answers(2).range().warnings(),
              ElementsAre(StartsWith("world.gravity.x: "), StartsWith("height: ")));
  EXPECT_NEAR(batch.answers(2).range().range(), 9, 1e-9);
}

TEST(Null, ACalibrationWarnsOfTheFirstFew) {
  std::string positions = R"({"x": null})";
  for (int i = 0; i < 20; ++i) positions += R"(, {"x": null})";
  const auto response = AskInJson<v1::CalibrateEngineResponse>(
      Rpc::kCalibrateEngine,
      R"({"time_step": 0.1, "gravity": {}, "shots": [{"positions": [)" + positions + "]}]}");
  ASSERT_EQ(response.warnings_size(), 8);
  EXPECT_THAT(response.warnings(1), StartsWith("shots[0].positions[1].x: is null"));
}

TEST(Null, InAColumnItFailsItsRowAlone) {
  const auto volley = AskInJson<v1::ComputeVolleyResponse>(Rpc::kComputeVolley, R"({
      "speeds": [30, 30, null, 30], "target_positions": [9, 0, 0, null, 0, 9, 9, 0, 0, 9, 0, 0]})");
  EXPECT_THAT(volley.outcomes(), ElementsAre(v1::OUTCOME_HIT, v1::OUTCOME_INVALID,
                                             v1::OUTCOME_INVALID, v1::OUTCOME_HIT));
  EXPECT_THAT(volley.row_errors(),
              ElementsAre(StartsWith("target_positions["), StartsWith("speeds[2]")));
}

TEST(JsonSlips, AreShownTheRightForm) {
  for (const auto& [json, form] :
       {std::pair{R"({"shooter": {"position": [1, 2, 3]}})", R"({"x": 1, "y": 2, "z": 3})"},
        {R"({"world": {"obstacles": [{"box": {"rotation": [0, 0, 0, 1]}}]}})", R"("w": 1})"},
        {R"({"target_positions": [{"x": 1}]})", "[x, y, z, x, y, z]"},
        {R"({"row_ids": [-2]})", R"("18446744073709551614")"}}) {
    EXPECT_THAT(std::string(SendJson(Rpc::kComputeVolley, json).status().message()),
                HasSubstr(form));
  }
}

}  // namespace
}  // namespace deadeye::api
