#include "server/http/openapi.h"

#include <rapidjson/document.h>
#include <rapidjson/pointer.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "google/protobuf/descriptor.h"
#include "server/api/commented_protos.h"

namespace deadeye::server {
namespace {

using absl::StrCat;
using google::protobuf::Descriptor;
using google::protobuf::EnumDescriptor;
using google::protobuf::FieldDescriptor;

constexpr char kSchemas[] = "/components/schemas/";
constexpr char kSkeleton[] = R"({
  "openapi": "3.1.0",
  "info": {"title": "Deadeye", "version": ")" DEADEYE_VERSION R"("},
  "security": [{}, {"token": []}],
  "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}})";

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
    json_.Parse(kSkeleton);
    Set("/info/description", CommentOf(service));
    const Descriptor& error = *service.file()->pool()->FindMessageTypeByName("deadeye.v1.Error");
    for (int i = 0; i < service.method_count(); ++i) {
      const google::protobuf::MethodDescriptor& method = *service.method(i);
      if (method.server_streaming()) continue;
      const std::string call = StrCat("/paths/~1v1~1", method.name(), "/post");
      Set(call + "/operationId", std::string(method.name()));
      Set(call + "/description", CommentOf(method));
      AddBody(call + "/requestBody", *method.input_type());
      rapidjson::Pointer((call + "/responses").c_str()).Create(json_).SetObject();
      AddBody(call + "/responses/200", *method.output_type());
      AddBody(call + "/responses/default", error);
    }
  }

  std::string ToString() const {
    rapidjson::StringBuffer text;
    rapidjson::Writer writer(text);
    json_.Accept(writer);
    return {text.GetString(), text.GetSize()};
  }

 private:
  void Set(const std::string& place, const std::string& text) {
    rapidjson::Pointer(place.c_str()).Set(json_, text.c_str());
  }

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
      Set(StrCat(place, "/enum/", i), std::string(type.value(i)->name()));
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
    Set(place + "/type/0", "string");
    Set(place + "/type/1", "integer");
  }

  rapidjson::Document json_;
  std::set<std::string> defined_;
};

}  // namespace

const std::string& OpenApiJson() {
  static const auto* const json = new std::string(
      Description(*api::CommentedProtos().FindServiceByName("deadeye.v1.AimService")).ToString());
  return *json;
}

}  // namespace deadeye::server
