#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "server/api/level_store.h"
#include "server/api/level_upload.h"
#include "tests/core/support/allocations.h"
#include "tests/server/harness.h"

namespace deadeye::api {
namespace {

using absl::StrCat;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr auto kNotFound = absl::StatusCode::kNotFound;
constexpr auto kExhausted = absl::StatusCode::kResourceExhausted;
constexpr char kWall[] =
    R"({"name": "wall", "mesh": {"vertices": [9,-9,-9, 9,99,0, 9,-9,9], "indices": [0,1,2]}})";

// The level's id.
absl::StatusOr<std::string> Put(const Service& service,
                                const std::vector<v1::PutLevelRequest>& parts) {
  LevelUpload upload;
  for (const v1::PutLevelRequest& part : parts) {
    if (auto status = service.AddToLevel(upload, part.SerializeAsString()); !status.ok())
      return status;
  }
  const absl::StatusOr<Reply> reply = service.FinishLevel(upload);
  if (!reply.ok()) return reply.status();
  v1::PutLevelResponse response;
  EXPECT_TRUE(response.ParseFromString(reply->body));
  return response.level_id();
}

v1::PutLevelRequest Part(const std::string& obstacles, bool continues = false) {
  auto part =
      FromJson<v1::PutLevelRequest>(StrCat(R"({"world": {"obstacles": [)", obstacles, "]}}"));
  part.set_continues(continues);
  return part;
}

v1::PutLevelRequest Field(int side, double height = 0) {
  v1::PutLevelRequest request = Part(R"({"name": "ground", "height_field": {"cell_size": 1}})");
  v1::HeightField& field = *request.mutable_world()->mutable_obstacles(0)->mutable_height_field();
  field.set_columns(side);
  field.mutable_heights()->Resize(side * side, height);
  return request;
}

v1::PutLevelRequest Crater(const std::string& id, int row, int column, double height) {
  return FromJson<v1::PutLevelRequest>(StrCat(
      R"({"world": {"level_id": ")", id,
      R"("}, "height_patches": [{"obstacle_name": "ground", "row": )", row, R"(, "column": )",
      column, R"(, "columns": 2, "heights": [)", height, ",", height, "]}]}"));
}

absl::StatusOr<std::string> Shoot(const Service& service, const std::string& id) {
  const auto reply =
      service.Call(Rpc::kComputeFiringSolution, Encoding::kJson,
                   StrCat(R"({"world": {"level_id": ")", id,
                          R"("}, "projectile": {"speed": 20}, "target_position": {"x": 30}})"));
  return reply.ok() ? absl::StatusOr<std::string>(reply->body) : reply.status();
}

TEST(Levels, AnIdIsOfTheContentHoweverItWasSplit) {
  const Service service;
  const std::string ball = R"({"sphere": {"radius": 1}})";
  const std::string whole = Put(service, {Part(StrCat(kWall, ",", ball))}).value();
  const Service replica;
  EXPECT_EQ(
      Put(replica, {Part(R"({"name": "wall", "mesh": {"vertices": [9,-9,-9, 9], "indices": [0]}})"),
                    Part(R"({"mesh": {"vertices": [99,0, 9,-9,9]}})", true),
                    Part(StrCat(R"({"name": "wall", "mesh": {"indices": [1,2]}},)", ball), true)})
          .value(),
      whole);
  v1::PutLevelRequest on_top = Part(kWall);
  on_top.mutable_world()->set_level_id(Put(replica, {Part(ball)}).value());
  EXPECT_EQ(Put(replica, {on_top}).value(), whole);
  EXPECT_NE(Put(replica, {Part(kWall)}).value(), whole);
  v1::PutLevelRequest turned = Part(StrCat(kWall, ",", ball));
  turned.mutable_world()->mutable_up()->set_z(1);
  EXPECT_NE(Put(replica, {turned}).value(), whole);

  v1::PutLevelRequest dug = Field(70);
  const std::string flat = Put(service, {dug}).value();
  auto& heights =
      *dug.mutable_world()->mutable_obstacles(0)->mutable_height_field()->mutable_heights();
  heights[32 * 70 + 31] = heights[32 * 70 + 32] = -2;
  const std::string patched = Put(service, {Crater(flat, 32, 31, -2)}).value();
  EXPECT_EQ(patched, Put(replica, {dug}).value());
  EXPECT_EQ(Put(service, {Crater(patched, 32, 31, 0)}).value(), flat);
  EXPECT_NE(patched, flat);
}

TEST(Levels, BadPartsAreRefusedByTheirPlace) {
  const Service service;
  const std::string id = Put(service, {Field(4)}).value();
  EXPECT_TRUE(Refused(Put(service, {Part(kWall, true)}), "continues: "));
  EXPECT_TRUE(Refused(Put(service, {Part(kWall), Part(R"({"convex": {}})", true)}),
                      "world.obstacles[0].shape: "));
  EXPECT_TRUE(Refused(Put(service, {Part(kWall), Part(R"({"name": "x", "mesh": {}})", true)}),
                      "world.obstacles[0].name: "));
  EXPECT_TRUE(Refused(Put(service, {Part(kWall), Part(R"({"mesh": {"indices": [0,1,3]}})", true)}),
                      "world.obstacles[0].mesh.indices[5]: is 3; must be a vertex, from 0 to 2"));
  EXPECT_TRUE(Refused(Put(service, {Part(R"({"sphere": {}, "position": {"x": 1}})")}),
                      "world.obstacles[0].position: "));
  EXPECT_TRUE(Refused(Put(service, {Crater(id, 4, 0, 1)}), "height_patches[0].row: "));
  EXPECT_TRUE(Refused(Put(service, {Crater(id, 0, 3, 1)}), "height_patches[0].columns: "));
  EXPECT_TRUE(Refused(Put(service, {Crater("lost", 0, 0, 1)}), "world.level_id: ", kNotFound));
  EXPECT_TRUE(Refused(Put(service, {Crater(Put(service, {Part(kWall)}).value(), 0, 0, 1)}),
                      "height_patches[0].obstacle_name: "));
}

TEST(Levels, TheLeastRecentlyUsedIsDroppedAndABadOneDropsNone) {
  const Service service({.max_level_bytes = 500'000});  // Two of these fields.
  const std::string a = Put(service, {Field(129, -1)}).value();
  const std::string b = Put(service, {Field(129, -2)}).value();
  EXPECT_TRUE(Shoot(service, a).ok());
  EXPECT_TRUE(Refused(Put(service, {Field(220)}), "world.obstacles: need at least", kExhausted));
  EXPECT_TRUE(Refused(Put(service, {Field(300)}),
                      "request: is larger than 500000 bytes (max_level_bytes)", kExhausted));
  EXPECT_TRUE(Refused(Put(service, {Field(200), Field(200)}),
                      "world.obstacles[1].height_field.heights: takes the level past", kExhausted));
  const std::string c = Put(service, {Field(129, -3)}).value();
  EXPECT_TRUE(Refused(Shoot(service, b), "world.level_id: ", kNotFound));
  EXPECT_TRUE(Shoot(service, a).ok() && Shoot(service, c).ok());
  EXPECT_LE(service.levels().bytes(), 500'000);
  EXPECT_EQ(service.levels().uploading_bytes(), 0);
}

TEST(Levels, AreDroppedForMemoryOnlyIfThatGivesEnough) {
  const Service service;
  const std::string a = Put(service, {Field(129, -1)}).value();
  const std::string b = Put(service, {Field(129, -2)}).value();
  EXPECT_FALSE(service.levels().Drop(service.levels().bytes() + 1));
  EXPECT_TRUE(service.levels().Drop(1));
  EXPECT_TRUE(Refused(Shoot(service, a), "world.level_id: ", kNotFound));
  EXPECT_TRUE(Shoot(service, b).ok());
}

TEST(Levels, TheStoreIsWholeWhereverMemoryRunsOut) {
  const Service service;
  const std::string base = Put(service, {Field(70), Part(kWall)}).value();
  const int64_t bytes = service.levels().bytes();
  v1::PutLevelRequest request = Crater(base, 31, 31, -1);
  request.MergeFrom(Part(StrCat(
      kWall, R"(, {"convex": {"points": [{}, {"x": 1}, {"y": 1}, {"z": 1}, {"x": 1, "y": 1}]}})")));
  const std::string wire = request.SerializeAsString();
  const auto put = [&] { service.Call(Rpc::kPutLevel, Encoding::kBinary, wire).IgnoreError(); };

  size_t failures = 0;
  while (FailAllocation(failures, put) && service.levels().bytes() == bytes) ++failures;
  EXPECT_GT(failures, 20);
  EXPECT_TRUE(Shoot(service, Put(service, {request}).value()).ok());
  EXPECT_EQ(service.levels().uploading_bytes(), 0);
  // Its counts are right if it holds as much as one that never failed, and then nothing.
  const Service other;
  EXPECT_EQ(Put(other, {Field(70), Part(kWall)}).value(), base);
  EXPECT_TRUE(Put(other, {request}).ok());
  EXPECT_EQ(service.levels().bytes(), other.levels().bytes());
  EXPECT_TRUE(service.levels().Drop(service.levels().bytes()));
  EXPECT_EQ(service.levels().bytes(), 0);
}

TEST(Levels, ACraterTakesMemoryForItsPatchAlone) {
  const Service service({.max_level_bytes = 14 << 20});
  std::string id = Put(service, {Field(1025)}).value();
  const int64_t field = service.levels().bytes();
  id = Put(service, {Crater(id, 500, 500, -1)}).value();
  EXPECT_LT(service.levels().bytes() - field, 20'000);
  // Far more than the budget holds: the old levels go, and what the newest shares with them stays.
  for (int i = 0; i < 1000; ++i) id = Put(service, {Crater(id, i, i, -2)}).value();
  EXPECT_LE(service.levels().bytes(), 14 << 20);
  EXPECT_GE(service.levels().bytes(), field);
}

TEST(Levels, AStreamKeepsItsLevelByIdAndIsNeverAnsweredWithoutIt) {
  const Service service({.max_level_bytes = 195'000});
  const std::string id = Put(service, {Part(kWall)}).value();
  StreamState stream;
  const auto tick = [&](const std::string& world) {
    const auto request = FromJson<v1::StreamBatchesRequest>(StrCat(
        "{", world,
        R"("queries": [{"firing_solution": {"projectile": {"speed": 20}, "target_position": {"x": 30}}}]})"));
    v1::StreamBatchesResponse response;
    EXPECT_TRUE(response.ParseFromString(
        service.Continue(stream, request.SerializeAsString()).value().body));
    return ToJson(response);
  };
  EXPECT_THAT(tick(StrCat(R"("world": {"level_id": ")", id, R"(", "ignore": ["wall"]},)")),
              HasSubstr("OUTCOME_HIT"));
  EXPECT_THAT(tick(StrCat(R"("world": {"level_id": ")", id, R"("},)")),
              HasSubstr("OUTCOME_BLOCKED"));
  EXPECT_THAT(tick(""), HasSubstr("OUTCOME_BLOCKED"));
  for (int i = 0; i < 20; ++i) EXPECT_TRUE(Put(service, {Field(33, i)}).ok());
  EXPECT_THAT(tick(""), HasSubstr("world.level_id: is"));
  EXPECT_EQ(Put(service, {Part(kWall)}).value(), id);
  EXPECT_THAT(tick(""), HasSubstr("OUTCOME_BLOCKED"));
}

TEST(Levels, AQuerysOwnWorldThatHidesTheBatchsObstaclesIsWarnedOf) {
  const Service service;
  const std::string level =
      StrCat(R"({"level_id": ")", Put(service, {Part(kWall)}).value(), R"("})");
  const auto warnings = [&](const std::string& shared, const std::string& own) {
    const auto reply = service.Call(
        Rpc::kComputeBatch, Encoding::kJson,
        StrCat(R"({"world": )", shared,
               R"(, "queries": [{"range": {"projectile": {"speed": 9}, "world": )", own, "}}]}"));
    const auto response = FromJson<v1::ComputeBatchResponse>(reply.value().body);
    EXPECT_TRUE(response.answers(0).has_range());
    return response.answers(0).range().warnings();
  };
  EXPECT_THAT(warnings(StrCat(R"({"obstacles": [)", kWall, "]}"), "{}"),
              ElementsAre(StartsWith("world: ")));
  EXPECT_THAT(warnings(level, "{}"), ElementsAre(StartsWith("world: ")));
  EXPECT_THAT(warnings(level, level), ElementsAre());
  EXPECT_THAT(warnings("{}", level), ElementsAre());
}

}  // namespace
}  // namespace deadeye::api
