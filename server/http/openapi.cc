#include "server/http/openapi.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/descriptor.h"
#include "server/api/commented_protos.h"

namespace deadeye::server {
namespace {

using absl::StrCat;
using google::protobuf::Descriptor;
using google::protobuf::EnumDescriptor;
using google::protobuf::FieldDescriptor;

constexpr char kSchemas[] = "/components/schemas/";

// JSON that keeps its order. RapidJSON 1.1.0's own tree does not compile with a recent compiler.
struct Node {
  Node& At(const std::string& pointer) {
    Node* node = this;
    for (const auto step : absl::StrSplit(pointer, '/', absl::SkipEmpty())) {
      const std::string name = absl::StrReplaceAll(step, {{"~1", "/"}});
      const auto found = std::ranges::find(node->members, name, &Node::key);
      node = found != node->members.end() ? &*found : &node->members.emplace_back(Node{name});
    }
    return *node;
  }

  void Write(rapidjson::Writer<rapidjson::StringBuffer>& writer) const {
    if (!json.empty()) {
      writer.RawValue(json.data(), json.size(), rapidjson::kObjectType);
    } else if (!members.empty()) {
      writer.StartObject();
      for (const Node& member : members) {
        writer.Key(member.key.c_str());
        member.Write(writer);
      }
      writer.EndObject();
    } else {
      if (strings.size() != 1) writer.StartArray();
      for (const std::string& text : strings) writer.String(text.c_str());
      if (strings.size() != 1) writer.EndArray();
    }
  }

  std::string key;
  // It is one of these.
  std::string json;
  std::vector<Node> members;
  std::vector<std::string> strings;  // Several are a list.
};

template <typename Element>
std::string CommentOf(const Element& element) {
  google::protobuf::SourceLocation location;
  element.GetSourceLocation(&location);
  return absl::StrReplaceAll(absl::StripAsciiWhitespace(location.leading_comments), {{"\n", ""}});
}

// Each `place` is a JSON Pointer.
class Description {
 public:
  explicit Description(const google::protobuf::ServiceDescriptor& service) {
    Set("/openapi", "3.1.0");
    Set("/info/title", "Deadeye");
    Set("/info/version", DEADEYE_VERSION);
    json_.At("/security").json = R"([{}, {"token": []}])";
    json_.At("/components/securitySchemes/token").json = R"({"type": "http", "scheme": "bearer"})";
    Set("/info/description", CommentOf(service));
    const Descriptor& error = *service.file()->pool()->FindMessageTypeByName("deadeye.v1.Error");
    for (int i = 0; i < service.method_count(); ++i) {
      const google::protobuf::MethodDescriptor& method = *service.method(i);
      if (method.server_streaming()) continue;
      const std::string call = StrCat("/paths/~1v1~1", method.name(), "/post");
      Set(call + "/operationId", std::string(method.name()));
      Set(call + "/description", CommentOf(method));
      AddBody(call + "/requestBody", *method.input_type());
      AddBody(call + "/responses/200", *method.output_type());
      AddBody(call + "/responses/default", error);
    }
  }

  std::string ToString() const {
    rapidjson::StringBuffer text;
    rapidjson::Writer writer(text);
    json_.Write(writer);
    return {text.GetString(), text.GetSize()};
  }

 private:
  void Set(const std::string& place, const std::string& text) { json_.At(place).strings = {text}; }

  void AddBody(const std::string& place, const Descriptor& type) {
    Set(place + "/description", CommentOf(type));
    Refer(place + "/content/application~1json/schema", type);
  }

  template <typename Type>
  void Refer(const std::string& place, const Type& type) {
    const std::string schema = StrCat(kSchemas, type.name());
    Set(place + "/$ref", "#" + schema);
    if (defined_.insert(schema).second) Define(schema, type);
  }

  void Define(const std::string& place, const EnumDescriptor& type) {
    std::string text = CommentOf(type) + "\n";
    Set(place + "/type", "string");
    for (int i = 0; i < type.value_count(); ++i) {
      json_.At(place + "/enum").strings.emplace_back(type.value(i)->name());
      absl::StrAppend(&text, "\n- `", type.value(i)->name(), "`: ", CommentOf(*type.value(i)));
    }
    Set(place + "/description", text);
  }

  void Define(const std::string& place, const Descriptor& type) {
    Set(place + "/type", "object");
    Set(place + "/description", CommentOf(type));
    for (int i = 0; i < type.field_count(); ++i) {
      const FieldDescriptor& field = *type.field(i);
      const std::string property = StrCat(place, "/properties/", field.name());
      std::string text = CommentOf(field);
      if (const auto* oneof = field.real_containing_oneof()) {
        absl::StrAppend(&text, " Only one field of the group `", oneof->name(), "` may be set.");
      }
      Set(property + "/description", text);
      if (field.is_map()) {
        Set(property + "/type", "object");
        AddValue(property + "/additionalProperties", *field.message_type()->map_value());
      } else if (field.is_repeated()) {
        Set(property + "/type", "array");
        AddValue(property + "/items", field);
      } else {
        AddValue(property, field);
      }
    }
  }

  void AddValue(const std::string& place, const FieldDescriptor& field) {
    if (field.message_type() != nullptr) return Refer(place, *field.message_type());
    if (field.enum_type() != nullptr) return Refer(place, *field.enum_type());
    if (field.type() == FieldDescriptor::TYPE_STRING) return Set(place + "/type", "string");
    if (field.type() == FieldDescriptor::TYPE_BOOL) return Set(place + "/type", "boolean");
    Set(place + "/format", std::string(field.type_name()));
    if (field.type() == FieldDescriptor::TYPE_DOUBLE) return Set(place + "/type", "number");
    if (field.type() == FieldDescriptor::TYPE_INT32) return Set(place + "/type", "integer");
    // Answers hold 64 bits in a string, and requests may.
    json_.At(place + "/type").strings = {"string", "integer"};
  }

  Node json_;
  std::set<std::string> defined_;
};

}  // namespace

const std::string& OpenApiJson() {
  static const auto* const json = new std::string(
      Description(*api::CommentedProtos().FindServiceByName("deadeye.v1.AimService")).ToString());
  return *json;
}

}  // namespace deadeye::server
