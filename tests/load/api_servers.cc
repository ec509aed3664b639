#include "tests/load/api_servers.h"

#include <grpc/byte_buffer.h>
#include <grpc/grpc.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/grpcpp.h>

#include <array>
#include <cstdio>
#include <memory>

#include "server/runtime/process.h"

namespace deadeye::load {
namespace {

struct Listener {
  Listener() {
    server::TuneProcess();
    grpc::ServerBuilder builder;
    int port = 0;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
    builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
    builder.RegisterAsyncGenericService(&service);
    queue = builder.AddCompletionQueue();
    server = builder.BuildAndStart();
    std::printf("127.0.0.1:%d\n", port);
    std::fflush(stdout);
  }

  grpc::AsyncGenericService service;
  std::unique_ptr<grpc::ServerCompletionQueue> queue;
  std::unique_ptr<grpc::Server> server;
};

enum class Step { kStarted, kRead, kFinished };

struct GenericCall {
  explicit GenericCall(Listener& on) {
    on.service.RequestCall(&context, &stream, on.queue.get(), on.queue.get(), this);
  }

  void Read() { stream.Read(&request, this); }

  void Finish() {
    const grpc::Slice nothing;
    stream.WriteAndFinish(grpc::ByteBuffer(&nothing, 1), {}, grpc::Status::OK, this);
  }

  static void* Next(Listener& on) {
    void* tag = nullptr;
    bool ok = false;
    on.queue->Next(&tag, &ok);
    return tag;
  }

  Step step = Step::kStarted;
  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream{&context};
  grpc::ByteBuffer request;
};

struct CoreCall {
  explicit CoreCall(Listener& on) {
    grpc_call_details_init(&details);
    grpc_server_request_call(on.server->c_server(), &call, &details, &headers, on.queue->cq(),
                             on.queue->cq(), this);
  }

  ~CoreCall() {
    grpc_byte_buffer_destroy(request);
    grpc_byte_buffer_destroy(response);
    grpc_call_details_destroy(&details);
    grpc_metadata_array_destroy(&headers);
    grpc_call_unref(call);
  }

  void Read() {
    grpc_op read{.op = GRPC_OP_RECV_MESSAGE};
    read.data.recv_message.recv_message = &request;
    grpc_call_start_batch(call, &read, 1, this, nullptr);
  }

  void Finish() {
    std::array<grpc_op, 4> operations{{{.op = GRPC_OP_SEND_INITIAL_METADATA},
                                       {.op = GRPC_OP_SEND_MESSAGE},
                                       {.op = GRPC_OP_SEND_STATUS_FROM_SERVER},
                                       {.op = GRPC_OP_RECV_CLOSE_ON_SERVER}}};
    response = grpc_raw_byte_buffer_create(nullptr, 0);
    operations[1].data.send_message.send_message = response;
    operations[3].data.recv_close_on_server.cancelled = &cancelled;
    grpc_call_start_batch(call, operations.data(), operations.size(), this, nullptr);
  }

  static void* Next(Listener& on) {
    return grpc_completion_queue_next(on.queue->cq(), gpr_inf_future(GPR_CLOCK_MONOTONIC), nullptr)
        .tag;
  }

  Step step = Step::kStarted;
  grpc_call* call = nullptr;
  grpc_call_details details{};
  grpc_metadata_array headers{};
  grpc_byte_buffer* request = nullptr;
  grpc_byte_buffer* response = nullptr;
  int cancelled = 0;
};

template <typename Call>
[[noreturn]] void Serve() {
  Listener listener;
  new Call(listener);
  while (true) {
    auto* const call = static_cast<Call*>(Call::Next(listener));
    if (call->step == Step::kStarted) {
      call->step = Step::kRead;
      call->Read();
      new Call(listener);
    } else if (call->step == Step::kRead) {
      call->step = Step::kFinished;
      call->Finish();
    } else {
      delete call;
    }
  }
}

}  // namespace

void ServeOnGenericApi() {
  grpc::EnableDefaultHealthCheckService(true);
  Serve<GenericCall>();
}

void ServeOnCoreApi() { Serve<CoreCall>(); }

}  // namespace deadeye::load
