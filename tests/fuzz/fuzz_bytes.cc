// Request bytes to a response. Most mutations change whole fields, so that they reach the solvers.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <vector>

#include "server/api/json.h"
#include "tests/fuzz/check_call.h"
#include "tests/server/protobuf_types.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace deadeye::fuzz {
namespace {

using google::protobuf::FieldDescriptor;

// Seeds are kept as JSON, which people can read.
std::unique_ptr<Message> Parse(const Input& input) {
  std::unique_ptr<Message> request = NewMessage(api::RequestType(input.rpc));
  const std::string wire = input.is_json()
                               ? api::RequestFromJson(input.rpc, input.body, {}).value_or("")
                               : std::string(input.body);
  if (!request->ParseFromString(wire)) request->Clear();
  request->DiscardUnknownFields();
  return request;
}

size_t Store(api::Rpc rpc, const Message& request, uint8_t* data, size_t max_size) {
  const std::string text = std::string(api::RpcName(rpc)) + "\n" + request.SerializeAsString();
  const size_t size = std::min(text.size(), max_size);
  std::copy_n(text.begin(), size, data);
  return size;
}

void AddMessages(Message& message, std::vector<Message*>& all) {
  all.push_back(&message);
  const auto& access = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  access.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) {
      AddMessages(*access.MutableMessage(&message, field), all);
      continue;
    }
    for (int i = 0; i < access.FieldSize(message, field); ++i) {
      AddMessages(*access.MutableRepeatedMessage(&message, field, i), all);
    }
  }
}

class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  int Below(size_t count) { return static_cast<int>(random_() % count); }

  void Mutate(Message& request) {
    do {
      Change(*AnyMessage(request));
    } while (Below(3) == 0);
  }

  // Grafts a part of one request, such as its world, on to wherever it fits in another.
  void Graft(Message& donor, Message& request) {
    for (int attempt = 0; attempt < 100; ++attempt) {
      const Message& part = *AnyMessage(donor);
      Message& owner = *AnyMessage(request);
      for (int i = 0; i < owner.GetDescriptor()->field_count(); ++i) {
        const FieldDescriptor* field = owner.GetDescriptor()->field(i);
        if (field->message_type() != part.GetDescriptor()) continue;
        if (part.GetDescriptor()->name() == "Vec3" && Below(8) != 0) continue;  // They abound.
        Child(owner, field).MergeFrom(part);
        return;
      }
    }
  }

 private:
  Message* AnyMessage(Message& root) {
    std::vector<Message*> all;
    AddMessages(root, all);
    return all[Below(all.size())];
  }

  static Message& Child(Message& owner, const FieldDescriptor* field) {
    const auto& access = *owner.GetReflection();
    return *(field->is_repeated() ? access.AddMessage(&owner, field)
                                  : access.MutableMessage(&owner, field));
  }

  double Number(double old) {
    constexpr double kEdges[] = {0,   1,   -1,   0.5,   9.81,  30,     45,    90,
                                 -90, 180, 1e12, -1e12, 1e-12, 1e-160, 5e-324};
    const double share = std::uniform_real_distribution<>(-1, 1)(random_);
    switch (Below(8)) {
      case 0:
        return kEdges[Below(std::size(kEdges))];
      case 1:
        return std::nextafter(old, share * HUGE_VAL);
      case 2:
        return std::pow(10, 12 * share);
      case 3:
        return std::round(40 * share);
      case 4:
        return std::abs(share);
      case 5:
        return -old;
      default:
        return old * (1 + share);
    }
  }

  void Change(Message& message) {
    const int count = message.GetDescriptor()->field_count();
    if (count == 0) return;
    const FieldDescriptor* field = message.GetDescriptor()->field(Below(count));
    const auto& access = *message.GetReflection();
    if (Below(6) == 0) return access.ClearField(&message, field);
    const bool list = field->is_repeated();
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return Change(Child(message, field));
      case FieldDescriptor::CPPTYPE_DOUBLE:
        if (list) return ChangeColumn(message, field);
        return access.SetDouble(&message, field, Number(access.GetDouble(message, field)));
      case FieldDescriptor::CPPTYPE_ENUM:
        return access.SetEnumValue(&message, field, Below(field->enum_type()->value_count()));
      case FieldDescriptor::CPPTYPE_BOOL:
        return access.SetBool(&message, field, true);
      case FieldDescriptor::CPPTYPE_INT32:
        if (list) return access.AddInt32(&message, field, Below(6) - 1);
        return access.SetInt32(&message, field, Below(Below(4) == 0 ? 1100 : 6));
      case FieldDescriptor::CPPTYPE_UINT64:
        return list ? access.AddUInt64(&message, field, random_())
                    : access.SetUInt64(&message, field, random_());
      default:
        return list ? access.AddString(&message, field, "ally")
                    : access.SetString(&message, field, "ally");
    }
  }

  void ChangeColumn(Message& message, const FieldDescriptor* column) {
    const auto& access = *message.GetReflection();
    const int size = access.FieldSize(message, column);
    if (size == 0) {
      for (int i = Below(2) == 0 ? 1 : 3; i > 0; --i) access.AddDouble(&message, column, Number(1));
    } else if (Below(8) != 0) {
      const int i = Below(size);
      access.SetRepeatedDouble(&message, column, i,
                               Number(access.GetRepeatedDouble(message, column, i)));
    } else {  // Doubles every list, so that columns keep matching.
      const std::unique_ptr<Message> copy(message.New());
      copy->CopyFrom(message);
      message.MergeFrom(*copy);
    }
  }

  std::mt19937_64 random_;
};

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  Mutator mutator(seed);
  const std::optional<Input> input = SplitInput(data, size);
  if (!input || (!input->is_json() && mutator.Below(6) == 0))
    return LLVMFuzzerMutate(data, size, max_size);
  const std::unique_ptr<Message> request = Parse(*input);
  mutator.Mutate(*request);
  return Store(input->rpc, *request, data, max_size);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size,
                                            const uint8_t* other_data, size_t other_size,
                                            uint8_t* out, size_t max_size, unsigned seed) {
  const std::optional<Input> input = SplitInput(data, size);
  const std::optional<Input> other = SplitInput(other_data, other_size);
  if (!input || !other) return 0;
  const std::unique_ptr<Message> request = Parse(*input);
  Mutator(seed).Graft(*Parse(*other), *request);
  return Store(input->rpc, *request, out, max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (const std::optional<Input> input = SplitInput(data, size)) {
    input->is_json() ? CheckJsonCall(input->rpc, input->body)
                     : CheckBinaryCall(input->rpc, input->body);
  }
  return 0;
}

}  // namespace deadeye::fuzz
