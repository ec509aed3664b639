#include "tests/load/generic_server.h"

#include <grpcpp/generic/async_generic_service.h>

#include "tests/load/yardstick.h"

namespace deadeye::load {
namespace {

struct Call {
  enum class Step { kStarted, kRead, kFinished };

  Call(grpc::AsyncGenericService& service, grpc::ServerCompletionQueue* queue) {
    service.RequestCall(&context, &stream, queue, queue, this);
  }

  Step step = Step::kStarted;
  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream{&context};
  grpc::ByteBuffer request;
};

}  // namespace

void ServeOnGenericApi() {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::AsyncGenericService service;
  const Yardstick yardstick([&](auto& builder) { builder.RegisterAsyncGenericService(&service); });
  new Call(service, yardstick.queue.get());
  while (true) {
    void* tag = nullptr;
    bool ok = false;
    yardstick.queue->Next(&tag, &ok);
    auto* const call = static_cast<Call*>(tag);
    if (call->step == Call::Step::kStarted) {
      call->step = Call::Step::kRead;
      call->stream.Read(&call->request, call);
      new Call(service, yardstick.queue.get());
    } else if (call->step == Call::Step::kRead) {
      call->step = Call::Step::kFinished;
      const grpc::Slice nothing;
      call->stream.WriteAndFinish(grpc::ByteBuffer(&nothing, 1), {}, grpc::Status::OK, call);
    } else {
      delete call;
    }
  }
}

}  // namespace deadeye::load
