#include "server/runtime/time_slices.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>

namespace deadeye::server {

#ifdef __linux__
namespace {

constexpr std::chrono::microseconds kShortSlice{100};  // The shortest that Linux gives.
constexpr int kSliceSignal = SIGURG;  // Nothing else here uses it, and debuggers pass it on.

thread_local Courtesy* courtesy_of_thread = nullptr;

void AskForSlicesOf(std::chrono::nanoseconds time) {
  // The kernel's sched_attr, which glibc declares only from 2.41.
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
  } settings{};
  if (syscall(SYS_sched_getattr, 0, &settings, sizeof(settings), 0) != 0) return;
  settings.runtime = time.count();
  if (settings.policy == SCHED_OTHER) syscall(SYS_sched_setattr, 0, &settings, 0);
}

}  // namespace

void AskForShortSlices() { AskForSlicesOf(kShortSlice); }

Courtesy::Courtesy(int niceness) {
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);  // Of this thread alone.
  AskForSlicesOf(kWorkSlice);  // A thread that yields forfeits the rest of its slice.
  courtesy_of_thread = this;
  struct sigaction action{};
  action.sa_handler = OnSignal;
  action.sa_flags = SA_RESTART;
  sigaction(kSliceSignal, &action, nullptr);
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSliceSignal;
  event._sigev_un._tid = gettid();  // Older glibc has no public name for it.
  has_timer_ = timer_create(CLOCK_MONOTONIC, &event, &timer_) == 0;
}

Courtesy::~Courtesy() {
  courtesy_of_thread = nullptr;
  if (has_timer_) timer_delete(timer_);
}

void Courtesy::OnSignal(int /*signal*/) {
  Courtesy* const self = courtesy_of_thread;
  if (self == nullptr) return;
  self->armed_ = self->working_.load();
  if (!self->armed_) return;
  const int interrupted_errno = errno;
  sched_yield();
  self->Arm();  // Only now, so that the wait for the core does not count as work.
  errno = interrupted_errno;
}

void Courtesy::Arm() {
  constexpr itimerspec kOnce{.it_value = {.tv_nsec = kWorkSlice.count()}};
  if (has_timer_) timer_settime(timer_, 0, &kOnce, nullptr);
}

#else  // Other systems have neither these slices nor a niceness for one thread.

void AskForShortSlices() {}
Courtesy::Courtesy(int /*niceness*/) {}
Courtesy::~Courtesy() = default;
void Courtesy::Arm() {}

#endif

}  // namespace deadeye::server
