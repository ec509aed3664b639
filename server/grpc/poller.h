#pragma once

#include <memory>
#include <thread>
#include <unordered_set>

#include "grpcpp/alarm.h"
#include "grpcpp/completion_queue.h"
#include "grpcpp/server.h"
#include "server/runtime/runtime.h"

namespace deadeye::server {

// A completion queue and the one thread that serves it. Unlike callback threads in gRPC 1.51, a
// queue does not doze after a second of silence.
class Poller {
 public:
  // The end of an operation that was given its tag.
  class Event : private grpc::internal::CompletionQueueTag {
   public:
    virtual void Handle(bool ok) = 0;
    void* tag() { return static_cast<CompletionQueueTag*>(this); }

   private:
    bool FinalizeResult(void** result, bool* /*ok*/) final {
      *result = this;
      return true;
    }
  };

  // What uses the queue, which closes with the last of them.
  class Client {
   public:
    explicit Client(Poller& poller) : poller_(poller) { ++poller_.clients_; }
    virtual ~Client();
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

   protected:
    void SubscribeToShutdown();

    Poller& poller() const { return poller_; }
    Runtime& runtime() const { return poller_.runtime_; }

   private:
    friend class Poller;

    virtual void OnShutdown() {}

    Poller& poller_;
    bool subscribed_ = false;
  };

  Poller(Runtime& runtime, grpc::Server& server,
         std::unique_ptr<grpc::ServerCompletionQueue> queue);

  // Make the first clients before this.
  void Start() { thread_ = std::thread(&Poller::Run, this); }

  // Waits for the last client to end, so shut the server down first.
  void Join() { thread_.join(); }

  // From any thread, at most once.
  void AnnounceShutdown();

  grpc_server* server() const { return server_; }
  grpc_completion_queue* queue() const { return queue_->cq(); }

 private:
  void Run();

  Runtime& runtime_;
  grpc_server* const server_;
  const std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  int clients_ = 0;
  std::unordered_set<Client*> subscribers_;
  grpc::Alarm shutdown_alarm_;
  std::thread thread_;
};

}  // namespace deadeye::server
