// What the C functions share: the context, and the guard that lets no exception out.
#pragma once

#include <chrono>
#include <memory>
#include <new>
#include <optional>
#include <string>

#ifdef _WIN32
#define DEADEYE_API __declspec(dllexport)
#else
#define DEADEYE_API __attribute__((visibility("default"), used))
#endif

#include "absl/status/status.h"
#include "deadeye/c.h"
#include "server/api/service.h"

struct deadeye_context {
  using Clock = std::chrono::steady_clock;

  // For a call that starts now.
  deadeye::Budget::Interrupt Deadline() const;

  std::shared_ptr<const deadeye::api::Service> service;
  std::optional<Clock::duration> timeout;
  std::string reply;
  std::string message;
  const char* error = "";  // `message`, or a literal, which needs no memory.
};

namespace deadeye::c {

absl::Status IsNull(const char* name);

// Runs `work`, which gives a status, and leaves its message in the context.
template <typename Work>
int Guarded(deadeye_context* context, Work work) noexcept {
  if (context == nullptr) return DEADEYE_INVALID_ARGUMENT;
  context->error = "";
  try {
    const absl::Status status = work();
    if (status.ok()) return DEADEYE_OK;
    context->message = std::string(status.message());
    context->error = context->message.c_str();
    return status.raw_code();
  } catch (const std::bad_alloc&) {
    context->error = "out of memory";
    return DEADEYE_RESOURCE_EXHAUSTED;
  } catch (...) {
    context->error = "an unexpected exception";
    return DEADEYE_INTERNAL;
  }
}

}  // namespace deadeye::c
