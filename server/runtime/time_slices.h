// How the server's threads share a core, so that a transport never waits long for one.
#pragma once

#include <atomic>
#include <chrono>
#include <ctime>

namespace deadeye::server {

// How long a busy thread keeps a core before it offers it to the others.
inline constexpr std::chrono::nanoseconds kWorkSlice = std::chrono::microseconds(300);

// Lets this thread take a core from a busy one as soon as it wakes, for no larger a share. Linux
// honours it from 6.12; before that, it favours any thread that has slept.
void AskForShortSlices();

// Makes the thread that holds it offer its core after each kWorkSlice of work. A thread that
// fails to take a core as it wakes would otherwise wait for the kernel's tick, of up to 10 ms.
//
// A timer's signal does it, since reading a message or indexing a world counts no steps.
class Courtesy {
 public:
  // Each 5 of `niceness` also leave the thread a third of its share of a contested core.
  explicit Courtesy(int niceness);
  ~Courtesy();
  Courtesy(const Courtesy&) = delete;
  Courtesy& operator=(const Courtesy&) = delete;

  template <typename Work>
  void During(const Work& work) {
    working_ = true;
    if (!armed_.exchange(true)) Arm();
    work();
    working_ = false;  // The timer runs out by itself, which saves short jobs two system calls.
  }

 private:
  static void OnSignal(int signal);
  void Arm();

#ifdef __linux__
  timer_t timer_{};
  bool has_timer_ = false;
#endif
  std::atomic<bool> working_ = false;
  std::atomic<bool> armed_ = false;
};

}  // namespace deadeye::server
