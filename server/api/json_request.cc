// JSON to wire bytes in one pass, with no tree, so that memory follows the size of the request.
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/charconv.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "server/api/guard.h"
#include "server/api/json.h"
#include "server/api/json_allocator.h"
#include "server/api/schema.h"
#include "server/api/wire.h"

namespace deadeye::api {
namespace {

enum class Token { kNull, kBool, kNumber, kString, kObject, kList };

// A caller's text, made short and safe to show.
std::string Excerpt(std::string_view text) {
  constexpr size_t kLongest = 64;
  return absl::CHexEscape(std::string(text.substr(0, kLongest))) +
         (text.size() > kLongest ? "..." : "");
}

std::string Describe(Token token, std::string_view text) {
  return token == Token::kString ? absl::StrCat("\"", Excerpt(text), "\"") : Excerpt(text);
}

// NaN and infinity pass, to be refused by the core in the same words as over gRPC.
std::optional<double> ParseDouble(std::string_view text) {
  // Abseil would read "0x10" as 16.
  if (std::ranges::any_of(text.substr(0, 3), [](char c) { return c == 'x' || c == 'X'; }))
    return std::nullopt;
  double value = 0;
  const auto [stop, error] = absl::from_chars(text.data(), text.data() + text.size(), value);
  if (stop != text.data() + text.size() || error == std::errc::invalid_argument)
    return std::nullopt;
  if (error == std::errc::result_out_of_range && std::abs(value) > 1) value *= HUGE_VAL;
  return value;
}

// As a varint's bits. Many writers of JSON have only doubles, so 5.0 and 1e3 are whole numbers.
template <typename Integer>
std::optional<uint64_t> ParseInteger(std::string_view text) {
  Integer value = 0;
  if (const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
      stop == text.data() + text.size() && error == std::errc{}) {
    return static_cast<uint64_t>(value);
  }
  const double real = ParseDouble(text).value_or(NAN);
  if (!(std::abs(real) <= 0x1p53) || real != std::trunc(real)) return std::nullopt;
  const auto whole = static_cast<int64_t>(real);
  return std::in_range<Integer>(whole) ? std::optional<uint64_t>(whole) : std::nullopt;
}

const FieldDescriptor* FindField(const Descriptor& type, std::string_view key) {
  const auto matches = [&](const auto& name) {
    return key == std::string_view(name.data(), name.size());
  };
  for (int i = 0; i < type.field_count(); ++i) {
    if (matches(type.field(i)->name()) || matches(type.field(i)->json_name())) return type.field(i);
  }
  return nullptr;
}

bool IsNumber(const FieldDescriptor& field) {
  return WireTypeOf(field) != WireType::kBytes && field.type() != FieldDescriptor::TYPE_BOOL &&
         field.type() != FieldDescriptor::TYPE_ENUM;
}

// For a message that other formats write as a list of numbers, its form here.
std::string ObjectForm(const Descriptor& type) {
  if (&type == &MessageNamed("Vec3")) return R"(an object, such as {"x": 1, "y": 2, "z": 3})";
  if (&type == &MessageNamed("Quaternion")) {
    return R"(an object, such as {"x": 0, "y": 0, "z": 0, "w": 1})";
  }
  return "an object";
}

// Engines' ids are often signed.
std::string UnsignedForm(std::string_view text) {
  std::string form = "a whole number from 0 to 2^64 - 1";
  if (const std::optional<uint64_t> bits = ParseInteger<int64_t>(text)) {
    absl::StrAppend(&form, "; for a negative id, send its bits as unsigned: \"", *bits, "\"");
  }
  return form;
}

// Takes RapidJSON's events. After bad input it skips to the end of the query, or of the request.
class Translator : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Translator> {
 public:
  Translator(const Descriptor& request, const Limits& limits)
      : request_(request), limits_(limits) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): RapidJSON's handlers work so.
  bool Null() { return Value(Token::kNull, "null"); }
  bool Bool(bool value) { return Value(Token::kBool, value ? "true" : "false"); }
  bool RawNumber(const char* text, size_t size, bool /*copy*/) {
    return Value(Token::kNumber, {text, size});
  }
  bool String(const char* text, size_t size, bool /*copy*/) {
    return Value(Token::kString, {text, size});
  }
  bool StartObject() { return Descend() && Value(Token::kObject, "an object"); }
  bool StartArray() { return Descend() && Value(Token::kList, "a list"); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
  bool EndObject(size_t /*members*/) { return Ascend(); }
  bool EndArray(size_t /*elements*/) { return Ascend(); }

  bool Key(const char* text, size_t size, bool /*copy*/) {
    if (!refusal_.ok()) return true;
    Level& level = levels_.back();
    level.field = FindField(*level.type, {text, size});
    if (level.field == nullptr) return RefuseKey(*level.type, {text, size});
    const uint64_t bit = uint64_t{1} << level.field->index();
    if (level.named & bit) return Refuse("is given twice");
    level.named |= bit;
    return true;
  }

  void Reserve(int64_t bytes) { wire_.Reserve(bytes); }
  std::vector<JsonWarning> TakeWarnings() { return std::move(warnings_); }

  // `syntax` is what the parser found wrong, if anything.
  absl::StatusOr<std::string> Finish(const std::string& syntax) && {
    if (!fatal_.ok()) return fatal_;
    if (!syntax.empty()) return BadInput(refusal_.ok() ? Path(0) : "", syntax);
    if (!refusal_.ok()) return refusal_;
    return std::move(wire_).Finish();
  }

 private:
  // An object that is open, and the list that is open in it, if any.
  struct Level {
    const Descriptor* type;
    size_t start = 0;                        // Of its fields, on the wire.
    int64_t depth = 0;                       // In the JSON.
    uint64_t named = 0;                      // A bit for each field, by its index.
    uint64_t set = 0;                        // The same, less those that were null.
    const FieldDescriptor* field = nullptr;  // The one whose value is being read.
    std::optional<size_t> entries;           // How many of its list have begun.
    size_t list_start = 0;
    int warnings = 0;
  };

  bool Descend() {
    if (++depth_ <= limits_.max_json_depth) return true;
    fatal_ = BadInput(
        "", absl::StrCat("is nested more than ", limits_.max_json_depth, " deep (max_json_depth)"));
    return false;
  }

  bool Ascend() {
    const int64_t depth = depth_--;
    if (!refusal_.ok()) {
      if (InQuery() && depth == levels_[kQueryLevel].depth) ReplaceQuery();
    } else if (Level& level = levels_.back(); level.entries) {
      if (level.field->is_packable()) wire_.Close(level.list_start);
      level.entries.reset();
      level.field = nullptr;
    } else {
      if (levels_.size() > 1) wire_.Close(level.start);
      levels_.pop_back();
      EndValue();
    }
    return Fits();
  }

  bool Value(Token token, std::string_view text) {
    if (!refusal_.ok()) return true;
    if (levels_.empty()) {
      if (token != Token::kObject) return RefuseValue(token, text, "an object");
      levels_.push_back({.type = &request_, .depth = depth_});
      return true;
    }
    Level& level = levels_.back();
    const FieldDescriptor& field = *level.field;
    if (level.entries) {
      ++*level.entries;
    } else if (token == Token::kNull) {
      if (IsNumber(field) && !field.is_repeated()) WarnOfNull(field);
      return EndValue();
    } else if (const FieldDescriptor* rival = Rival(level)) {
      return Refuse(
          absl::StrCat("is given with ", std::string(rival->name()), "; only one of them may be"));
    } else if (field.is_repeated()) {
      if (token != Token::kList) return RefuseValue(token, text, "a list");
      level.entries = 0;
      if (field.is_packable()) level.list_start = wire_.Open(field.number());
      return true;
    }
    level.set |= uint64_t{1} << field.index();
    if (field.message_type() != nullptr) return OpenMessage(field, token, text);
    WriteScalar(field, token, text);
    return EndValue() && Fits();
  }

  bool OpenMessage(const FieldDescriptor& field, Token token, std::string_view text) {
    const bool nests = token == Token::kObject || token == Token::kList;
    levels_.push_back({field.message_type(), wire_.Open(field.number()), depth_});
    if (token == Token::kObject) return true;
    RefuseValue(token, text, ObjectForm(*field.message_type()));
    if (!nests && InQuery() && levels_.size() == kQueryLevel + 1) ReplaceQuery();
    return Fits();
  }

  bool WriteScalar(const FieldDescriptor& field, Token token, std::string_view text) {
    if (field.type() == FieldDescriptor::TYPE_STRING) {
      if (token != Token::kString) return RefuseValue(token, text, "a string");
      wire_.Bytes(field.number(), text);
      return true;
    }
    if (!field.is_repeated()) wire_.Tag(field.number(), WireTypeOf(field));
    // No other token's text reads as a number or as an enum's name.
    const auto write = [&](std::optional<uint64_t> bits, const char* allowed) {
      if (bits) wire_.Varint(*bits);
      return bits || RefuseValue(token, text, allowed);
    };
    switch (field.type()) {
      case FieldDescriptor::TYPE_DOUBLE: {
        // JavaScript writes NaN as null, and NaN in a volley's column fails its row alone.
        const bool row_is_nan =
            token == Token::kNull && field.containing_type() == &RequestType(Rpc::kComputeVolley);
        const std::optional<double> value = row_is_nan ? NAN : ParseDouble(text);
        if (value) wire_.Double(*value);
        const bool nested =
            field.is_repeated() && (token == Token::kList || token == Token::kObject);
        return value || RefuseValue(token, text,
                                    nested ? "a number: the list is flat, as in [x, y, z, x, y, z]"
                                           : "a number");
      }
      case FieldDescriptor::TYPE_BOOL:
        return write(token == Token::kBool ? std::optional<uint64_t>(text == "true") : std::nullopt,
                     "true or false");
      case FieldDescriptor::TYPE_ENUM: {
        const auto* named = field.enum_type()->FindValueByName(std::string(text));
        const std::optional<uint64_t> number =
            named ? named->number() : ParseInteger<int32_t>(text);
        return number ? write(number, "")
                      : Refuse(UnknownValue(*field.enum_type(), Describe(token, text)));
      }
      case FieldDescriptor::TYPE_INT32:
        return write(ParseInteger<int32_t>(text), "a whole number that fits in 32 bits");
      case FieldDescriptor::TYPE_UINT64: {
        const std::optional<uint64_t> bits = ParseInteger<uint64_t>(text);
        return bits ? write(bits, "") : RefuseValue(token, text, UnsignedForm(text));
      }
      default:
        return write(ParseInteger<int64_t>(text), "a whole number that fits in 64 bits");
    }
  }

  bool EndValue() {
    if (!levels_.empty() && !levels_.back().entries) levels_.back().field = nullptr;
    return true;
  }

  // Another field of the same oneof that is already set.
  static const FieldDescriptor* Rival(const Level& level) {
    const auto* oneof = level.field->containing_oneof();
    for (int i = 0; oneof != nullptr && i < oneof->field_count(); ++i) {
      if (level.set >> oneof->field(i)->index() & 1) return oneof->field(i);
    }
    return nullptr;
  }

  // The binary form has the same limit, and may be the larger: "0," becomes eight bytes.
  bool Fits() {
    if (std::cmp_less_equal(wire_.size(), limits_.max_request_bytes)) return true;
    fatal_ = CheckRequestSize(wire_.size(), limits_);
    return false;
  }

  static constexpr size_t kQueryLevel = 1;

  bool InQuery() const {
    static const Descriptor* const query = &MessageNamed("Query");
    return levels_.size() > kQueryLevel && levels_[kQueryLevel].type == query;
  }

  void ReplaceQuery() {
    const size_t start = levels_[kQueryLevel].start;
    wire_.Truncate(start);
    wire_.Bytes(kUntranslatedQuery, std::string(std::exchange(refusal_, {}).message()));
    wire_.Close(start);
    levels_.erase(levels_.begin() + kQueryLevel, levels_.end());
  }

  std::string Path(size_t first_level) const {
    std::string path;
    for (size_t i = first_level; i < levels_.size() && levels_[i].field != nullptr; ++i) {
      absl::StrAppend(&path, path.empty() ? "" : ".", std::string(levels_[i].field->name()));
      if (levels_[i].entries > 0U) absl::StrAppend(&path, "[", *levels_[i].entries - 1, "]");
    }
    return path;
  }

  void WarnOfNull(const FieldDescriptor& field) {
    constexpr int kMostWarnings = 8;  // Of one query, and of the rest of the request.
    if (++levels_[InQuery() ? kQueryLevel : 0].warnings > kMostWarnings) return;
    warnings_.push_back(
        {.query = InQuery() ? std::optional(*levels_.front().entries - 1) : std::nullopt,
         .text = absl::StrCat(Path(InQuery() ? kQueryLevel + 1 : 0), ": is null, and is read as ",
                              field.has_presence() ? "unset" : "0",
                              "; JavaScript writes NaN and infinity as null")});
  }

  // Within a query, paths are those of a call of its own.
  bool Refuse(std::string_view problem, const std::string& key = "") {
    std::string path = Path(InQuery() && levels_.size() > kQueryLevel + 1 ? kQueryLevel + 1 : 0);
    if (!key.empty()) absl::StrAppend(&path, path.empty() ? "" : ".", key);
    refusal_ = BadInput(path.empty() ? Path(0) : path, problem);
    return true;  // The parser goes on: a fault of syntax comes first.
  }

  bool RefuseValue(Token token, std::string_view text, const std::string& allowed) {
    return Refuse(absl::StrCat("is ", Describe(token, text), "; must be ", allowed));
  }

  bool RefuseKey(const Descriptor& type, std::string_view key) {
    std::string problem = absl::StrCat("is an unknown field; ", std::string(type.name()), " has ");
    for (int i = 0; i < type.field_count(); ++i) {
      absl::StrAppend(&problem, i > 0 ? ", " : "", std::string(type.field(i)->name()));
    }
    if (type.field_count() == 0) problem += "none";
    return Refuse(problem, key.empty() ? "\"\"" : Excerpt(key));
  }

  const Descriptor& request_;
  const Limits& limits_;
  WireWriter wire_;
  std::vector<JsonWarning> warnings_;
  std::vector<Level> levels_;
  int64_t depth_ = 0;
  absl::Status refusal_;  // Of the query or the request that is being skipped.
  absl::Status fatal_;
};

// The slips of people who write JSON by hand, which the parser's own messages do not name.
const char* SyntaxHint(std::string_view json, size_t offset) {
  const char found = offset < json.size() ? json[offset] : ' ';
  if (found == '/' || found == '#') return " JSON has no comments.";
  if (found == '`') return " Remove the Markdown fence.";
  if (found == '\'') return " JSON takes double quotes.";
  const std::string_view before = json.substr(0, offset);
  const size_t last = before.find_last_not_of(" \t\r\n");
  const bool after_comma = last != std::string_view::npos && before[last] == ',';
  return after_comma && (found == '}' || found == ']') ? " Remove the comma before it." : "";
}

std::string DescribeSyntax(std::string_view json, rapidjson::ParseErrorCode code, size_t offset) {
  const std::string_view before = json.substr(0, offset);
  const size_t line_start = before.rfind('\n') + 1;  // 0 on the first line.
  return absl::StrCat("is not valid JSON at line ", std::ranges::count(before, '\n') + 1,
                      ", column ", before.size() - line_start + 1, ": ",
                      rapidjson::GetParseError_En(code), SyntaxHint(json, offset));
}

}  // namespace

int64_t LikelyWireBytes(std::string_view json, const Limits& limits) {
  return std::min<int64_t>(std::ranges::count(json, ',') * int64_t{sizeof(double)},
                           limits.max_request_bytes);
}

absl::StatusOr<std::string> RequestFromJson(Rpc rpc, std::string_view json, const Limits& limits,
                                            std::vector<JsonWarning>* warnings) {
  if (absl::Status size = CheckRequestSize(json.size(), limits); !size.ok()) return size;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (json.starts_with(kByteOrderMark)) json.remove_prefix(kByteOrderMark.size());
  if (json.find_first_not_of(" \t\r\n") == std::string_view::npos) return std::string();

  // Python writes a bare NaN, which deserves an error with its path.
  constexpr unsigned kFlags =
      rapidjson::kParseIterativeFlag | rapidjson::kParseValidateEncodingFlag |
      rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag;
  Translator translator(RequestType(rpc), limits);
  // A level is too large to be copied each time that its buffer doubles.
  if (rpc == Rpc::kPutLevel) translator.Reserve(LikelyWireBytes(json, limits));
  rapidjson::MemoryStream stream(json.data(), json.size());
  rapidjson::GenericReader<rapidjson::UTF8<>, rapidjson::UTF8<>, JsonAllocator> reader;
  rapidjson::ParseResult parsed = reader.Parse<kFlags>(stream, translator);
  if (!parsed.IsError() && stream.Tell() < json.size()) {  // The parser stops at a zero byte.
    parsed.Set(rapidjson::kParseErrorDocumentRootNotSingular, stream.Tell());
  }
  if (warnings != nullptr) *warnings = translator.TakeWarnings();
  return std::move(translator)
      .Finish(parsed.IsError() ? DescribeSyntax(json, parsed.Code(), parsed.Offset()) : "");
}

}  // namespace deadeye::api
