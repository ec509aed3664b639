// Walks the protos' descriptors, so that a new field fails here until an example shows it at work.
#include <cmath>
#include <fstream>
#include <functional>
#include <set>

#include "absl/strings/str_cat.h"
#include "deadeye/core/deadeye.h"
#include "server/api/requests.h"
#include "tests/server/harness.h"
#include "tests/server/protobuf_types.h"

namespace deadeye::api {
namespace {

using Field = google::protobuf::FieldDescriptor;
using Names = std::set<std::string>;
using Visitor = std::function<void(Message&, const Field&, const std::string& path)>;

// Visits each field that is set, outermost first. Within a
// query, paths are those of a call of its own.
void Walk(Message& message, const std::string& prefix, const Visitor& visit) {
  const auto& fields = *message.GetReflection();
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const Field* field = type.field(i);
    const std::string path = absl::StrCat(prefix, field->name());
    const int count = field->is_repeated() ? fields.FieldSize(message, field)
                                           : static_cast<int>(fields.HasField(message, field));
    if (count > 0) visit(message, *field, field->is_repeated() ? path + "[0]" : path);
    for (int j = 0; field->message_type() != nullptr && j < count; ++j) {
      if (field->is_repeated()) {
        Walk(*fields.MutableRepeatedMessage(&message, field, j), absl::StrCat(path, "[", j, "]."),
             visit);
      } else {
        Walk(*fields.MutableMessage(&message, field), type.name() == "Query" ? "" : path + ".",
             visit);
      }
    }
  }
}

void AddFields(const google::protobuf::Descriptor& type, Names& names) {
  for (int i = 0; i < type.field_count(); ++i) {
    names.emplace(type.field(i)->full_name());
    const auto* nested = type.field(i)->message_type();
    // A calibration's world has only the fields of an engine.
    if (nested != nullptr && type.name() != "CalibrateEngineResponse") AddFields(*nested, names);
  }
}

Names AllFields(const Descriptor& (*type_of)(Rpc)) {
  Names names;
  for (int rpc = 0; rpc < kRpcCount; ++rpc) {
    AddFields(ProtobufType(type_of(static_cast<Rpc>(rpc))), names);
  }
  return names;
}

// The reply's error, or else its bytes, which hold the errors of rows, queries and ticks.
std::string Answer(Rpc rpc, const Message& request) {
  const absl::StatusOr<std::string> reply = Send(rpc, request.SerializeAsString());
  return reply.ok() ? *reply : std::string(reply.status().message());
}

// Gives the field another value: a bad one if its type has any. False if it is a message.
bool Change(Message& message, const Field* field) {
  const auto& fields = *message.GetReflection();
  const bool list = field->is_repeated();
  switch (field->cpp_type()) {
    case Field::CPPTYPE_DOUBLE:
      list ? fields.SetRepeatedDouble(&message, field, 0, NAN)
           : fields.SetDouble(&message, field, NAN);
      return true;
    case Field::CPPTYPE_INT32:
      list ? fields.SetRepeatedInt32(&message, field, 0, -2) : fields.SetInt32(&message, field, -1);
      return true;
    case Field::CPPTYPE_MESSAGE:
      return false;
    default:
      fields.ClearField(&message, field);
      return true;
  }
}

TEST(Fields, EveryRequestFieldReachesTheCore) {
  Names unseen = AllFields(RequestType);
  // These need a call or a message before them, which the tests of levels make.
  unseen.erase("deadeye.v1.World.level_id");
  unseen.erase("deadeye.v1.PutLevelRequest.continues");
  for (const Example& example : ReadExamples("examples.jsonl")) {
    SCOPED_TRACE(example.name);
    const Rpc rpc = example.rpc;
    const std::unique_ptr<Message> request = NewRequest(rpc, example.json);
    ASSERT_TRUE(Send(rpc, request->SerializeAsString()).ok()) << Answer(rpc, *request);
    const std::string usual = Answer(rpc, *request);

    Walk(*request, "", [&](Message& owner, const Field& field, const std::string& path) {
      const std::string saved = owner.SerializeAsString();
      if (!Change(owner, &field)) {
        unseen.erase(std::string(field.full_name()));
        return;
      }
      const std::string answer = Answer(rpc, *request);
      if (answer != usual) unseen.erase(std::string(field.full_name()));
      if (field.type() == Field::TYPE_DOUBLE || field.type() == Field::TYPE_INT32) {
        EXPECT_NE(answer.find(path + ": "), std::string::npos)
            << "a bad " << path << " is not refused by its path: " << answer.substr(0, 200);
      }
      ASSERT_TRUE(owner.ParseFromString(saved));
    });
  }
  EXPECT_EQ(unseen, Names{}) << "No example shows that these change the answer";
}

TEST(Fields, EveryResponseFieldIsSentAsProtocolBuffersWouldSendIt) {
  std::vector<Example> examples = ReadExamples("examples.jsonl");
  examples.push_back({"bad query", Rpc::kComputeBatch, R"({"queries": [{}]})"});
  examples.push_back({"bad tick", Rpc::kStreamBatches, R"({"world": {"up": {}}})"});
  Names unseen = AllFields(ResponseType);
  unseen.erase("deadeye.v1.CalibrateEngineResponse.warnings");  // Only JSON gets them.
  for (const auto& [name, rpc, json, expect] : examples) {
    const std::string wire = Answer(rpc, *NewRequest(rpc, json));
    const std::unique_ptr<Message> response = ParseResponse(rpc, wire);
    response->DiscardUnknownFields();
    if (rpc != Rpc::kGetServerInfo) {  // A map has no fixed order.
      EXPECT_TRUE(response->SerializeAsString() == wire) << name;
    }
    Walk(*response, "", [&](Message&, const Field& field, const std::string&) {
      unseen.erase(std::string(field.full_name()));
    });
  }
  EXPECT_EQ(unseen, Names{}) << "No example gets these";
}

TEST(Fields, RpcsAreThoseOfTheService) {
  std::ifstream words(DEADEYE_TEST_DATA "/../../proto/deadeye/v1/aim_service.proto");
  int count = 0;
  for (std::string word; words >> word;) {
    if (word != "rpc" || !(words >> word)) continue;
    EXPECT_EQ(FindRpc(word.substr(0, word.find('('))), static_cast<Rpc>(count++)) << word;
  }
  EXPECT_EQ(count, kRpcCount);
  EXPECT_EQ(FindRpc("computeRange"), std::nullopt);
}

InterceptRequest Read(const std::string& wire) {
  InterceptRequest request;
  EXPECT_EQ(ReadRequest(wire, {}, request), absl::OkStatus());
  return request;
}

std::string Wire(const std::string& json) {
  return NewRequest(Rpc::kComputeIntercept, json)->SerializeAsString();
}

TEST(Fields, EachEnumValueBecomesTheCoresOfTheSameName) {
  auto request = FromJson<v1::ComputeInterceptRequest>(R"({"projectile": {}, "target": {}})");
  for (const auto& [sent, meant] : {std::pair{v1::METHOD_UNSPECIFIED, Method::kExact},
                                    {v1::METHOD_EXACT, Method::kExact},
                                    {v1::METHOD_STATIC_ITERATION, Method::kStaticIteration},
                                    {v1::METHOD_COSINES_GROUND, Method::kCosinesGround},
                                    {v1::METHOD_COSINES_3D, Method::kCosines3D},
                                    {v1::METHOD_COSINES_GRAVITY, Method::kCosinesGravity},
                                    {v1::METHOD_COSINES_ITERATED, Method::kCosinesIterated},
                                    {v1::METHOD_SIMULATION, Method::kSimulation}}) {
    request.set_method(sent);
    EXPECT_EQ(Read(request.SerializeAsString()).method, meant);
  }
  const InterceptRequest read = Read(Wire(R"({
      "world": {"view": "VIEW_SIDE", "engine": "ENGINE_GODOT_4_2D"}, "target": {},
      "projectile": {"speed_range": {"preference": "PREFERENCE_SOONEST"}},
      "scatter": {"distribution": "DISTRIBUTION_DISC", "plane": "SCATTER_PLANE_ACROSS"}})"));
  EXPECT_EQ(read.world->view, View::kSide);
  EXPECT_EQ(read.world->engine, Engine::kGodot4In2D);
  EXPECT_EQ(std::get<SpeedRange>(read.projectile.launch).preference, Preference::kSoonest);
  EXPECT_EQ(read.scatter->distribution, Distribution::kDisc);
  EXPECT_EQ(read.scatter->plane, ScatterPlane::kAcross);
}

TEST(Fields, ANumberLeftOutOfAGivenMessageIsZero) {
  const InterceptRequest read = Read(Wire(R"({"projectile": {}, "target": {}, "world": {
      "gravity": {}, "step_rule": {},
      "obstacles": [{"box": {}}, {"box": {"rotation": {"y": 1}}}]}})"));
  EXPECT_EQ(read.world->gravity, Vec3{});
  EXPECT_EQ(read.world->step_rule->velocity_from_velocity, 0);
  EXPECT_EQ(std::get<Box>(read.world->obstacles[0].shape).rotation.w, 1);
  EXPECT_EQ(std::get<Box>(read.world->obstacles[1].shape).rotation.w, 0);
}

TEST(Fields, JoinedMessagesMerge) {
  const InterceptRequest read =
      Read(Wire(R"({"projectile": {"lateral": {"speed": 3, "apex_height": 1}},
                    "target": {"position": {"x": 1, "y": 2}, "samples": [{}]}})") +
           Wire(R"({"projectile": {"lateral": {"midflight_height": 2}},
                    "target": {"position": {"y": 5}, "samples": [{}]}})"));
  const auto& lateral = std::get<LateralLaunch>(read.projectile.launch);
  EXPECT_EQ(lateral.speed, 3);
  EXPECT_EQ(lateral.apex_height, std::nullopt);
  EXPECT_EQ(lateral.midflight_height, 2);
  EXPECT_EQ(read.target.position, (Vec3{1, 5, 0}));
  EXPECT_EQ(read.target.samples.size(), 2);
}

TEST(Fields, ARotationInPartsMerges) {
  const auto rotation = [](const std::string& first, const std::string& second) {
    const auto part = [](const std::string& json) {
      return Nest(v1::Box::kRotationFieldNumber,
                  FromJson<v1::Quaternion>(json).SerializeAsString());
    };
    const std::string box = Nest(v1::Obstacle::kBoxFieldNumber, part(first) + part(second));
    const InterceptRequest read = Read(Wire(R"({"projectile": {}, "target": {}})") +
                                       Nest(1, Nest(v1::World::kObstaclesFieldNumber, box)));
    const Quaternion turn = std::get<Box>(read.world->obstacles.at(0).shape).rotation;
    return std::vector{turn.x, turn.y, turn.z, turn.w};
  };
  EXPECT_EQ(rotation(R"({"w": 1})", R"({"y": 2})"), (std::vector<double>{0, 2, 0, 1}));
  EXPECT_EQ(rotation(R"({"y": 2})", R"({"w": 1})"), (std::vector<double>{0, 2, 0, 1}));
  EXPECT_EQ(rotation(R"({"w": 1})", "{}"), (std::vector<double>{0, 0, 0, 1}));
}

TEST(Fields, ColumnsMayComeUnpackedOrInPieces) {
  google::protobuf::UnknownFieldSet unpacked;
  unpacked.AddFixed64(v1::ComputeVolleyRequest::kSpeedsFieldNumber, std::bit_cast<uint64_t>(3.0));
  unpacked.AddVarint(v1::ComputeVolleyRequest::kRowIdsFieldNumber, 4);
  std::string wire;
  ASSERT_TRUE(unpacked.SerializeToString(&wire));
  wire +=
      NewRequest(Rpc::kComputeVolley, R"({"speeds": [5, 6], "row_ids": ["18446744073709551615"]})")
          ->SerializeAsString();
  VolleyRequest read;
  ASSERT_EQ(ReadRequest(wire, {}, read), absl::OkStatus());
  EXPECT_EQ(read.speeds.bytes(), Column(std::vector{3.0, 5.0, 6.0}).bytes());
  EXPECT_TRUE(std::ranges::equal(read.row_ids, std::vector<uint64_t>{4, UINT64_MAX}));
}

TEST(Fields, ColumnsAreReadInPlaceAtAnyAlignment) {
  v1::ComputeVolleyRequest request;
  for (int row = 0; row < 37; ++row) {  // Whole blocks of the kernel, and a tail.
    for (const double number : {10.0 + row, 0.0, 0.0}) request.add_target_positions(number);
    request.add_speeds(row == 20 ? -1 : 30);  // A bad row goes to the single-shot solver.
  }
  const std::string wire = request.SerializeAsString();
  for (size_t offset = 0; offset < sizeof(double); ++offset) {
    const std::string shifted = std::string(offset, '\0') + wire;
    const absl::StatusOr<Reply> reply = Service().Call(Rpc::kComputeVolley, Encoding::kBinary,
                                                       std::string_view(shifted).substr(offset));
    v1::ComputeVolleyResponse response;
    ASSERT_TRUE(reply.ok() && response.ParseFromString(reply->body));
    for (int row = 0; row < 37; ++row) {
      EXPECT_EQ(response.outcomes(row), row == 20 ? v1::OUTCOME_INVALID : v1::OUTCOME_HIT);
      EXPECT_NEAR(response.launch_velocities(3 * row) * response.flight_times(row),
                  row == 20 ? 0 : 10 + row, 1e-12);
    }
  }
}

}  // namespace
}  // namespace deadeye::api
