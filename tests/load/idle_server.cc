#include "tests/load/idle_server.h"

#include <grpcpp/grpcpp.h>

#include <functional>
#include <memory>

#include "deadeye/v1/aim_service.grpc.pb.h"
#include "tests/load/yardstick.h"

namespace deadeye::load {
namespace {

using Service = v1::AimService::AsyncService;
using Step = std::function<void(bool ok)>;

// Waits for one call, answers it with `response`, and waits for the next.
template <typename Request, typename Response, typename Ask>
void Serve(Service& service, grpc::ServerCompletionQueue& queue, Ask ask,
           const Response& response) {
  struct Call {
    grpc::ServerContext context;
    Request request;
    grpc::ServerAsyncResponseWriter<Response> responder{&context};
    Step started;
    Step finished;
  };
  auto* call = new Call;
  call->finished = [call](bool) { delete call; };
  call->started = [&service, &queue, &response, ask, call](bool) {
    call->responder.Finish(response, grpc::Status::OK, &call->finished);
    Serve<Request>(service, queue, ask, response);
  };
  (service.*ask)(&call->context, &call->request, &call->responder, &queue, &queue, &call->started);
}

// Waits for one stream, answers each of its ticks with `response`, and waits for the next.
void ServeTicks(Service& service, grpc::ServerCompletionQueue& queue,
                const v1::StreamBatchesResponse& response) {
  struct Call {
    grpc::ServerContext context;
    v1::StreamBatchesRequest request;
    grpc::ServerAsyncReaderWriter<v1::StreamBatchesResponse, v1::StreamBatchesRequest> stream{
        &context};
    Step next;

    void Read(const v1::StreamBatchesResponse& response) {
      next = [this, &response](bool has_read) {
        if (has_read) {
          next = [this, &response](bool) { Read(response); };
          stream.Write(response, &next);
        } else {
          next = [this](bool) { delete this; };
          stream.Finish(grpc::Status::OK, &next);
        }
      };
      stream.Read(&request, &next);
    }
  };
  auto* call = new Call;
  call->next = [&service, &queue, &response, call](bool) {
    call->Read(response);
    ServeTicks(service, queue, response);
  };
  service.RequestStreamBatches(&call->context, &call->stream, &queue, &queue, &call->next);
}

v1::ComputeVolleyResponse Hits(int shots) {
  v1::ComputeVolleyResponse volley;
  for (int i = 0; i < shots; ++i) {
    volley.add_outcomes(v1::OUTCOME_HIT);
    for (int axis = 0; axis < 3; ++axis) volley.add_launch_velocities(1);
    volley.add_flight_times(1);
  }
  return volley;
}

}  // namespace

void ServeIdly(int volley_shots, int tick_shots) {
  Service service;
  const Yardstick yardstick([&](auto& builder) { builder.RegisterService(&service); });
  const auto& queue = yardstick.queue;

  const v1::GetServerInfoResponse nothing;
  const v1::ComputeVolleyResponse volley = Hits(volley_shots);
  v1::StreamBatchesResponse tick;
  *tick.add_answers()->mutable_volley() = Hits(tick_shots);
  ServeTicks(service, *queue, tick);
  Serve<v1::GetServerInfoRequest>(service, *queue, &Service::RequestGetServerInfo, nothing);
  Serve<v1::ComputeVolleyRequest>(service, *queue, &Service::RequestComputeVolley, volley);
  while (true) {
    void* tag = nullptr;
    bool ok = false;
    queue->Next(&tag, &ok);
    Step(std::move(*static_cast<Step*>(tag)))(ok);  // Moved out, since a step may delete its call.
  }
}

}  // namespace deadeye::load
