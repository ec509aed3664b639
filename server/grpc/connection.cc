#include "server/grpc/connection.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <exception>
#include <random>
#include <span>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "boost/asio/post.hpp"
#include "server/runtime/log.h"

namespace deadeye::server {
namespace {

using boost::asio::posix::descriptor_base;
using std::chrono::seconds;

// Of one turn. A call that has begun goes on past it, to the end of the light lane's steps.
constexpr size_t kTurnBytes = 64 << 10;
constexpr size_t kLeastTurnBytes = 8 << 10;
constexpr Clock::duration kTurnTime = std::chrono::microseconds(100);
constexpr int kMostTurnsUnread = 4;

constexpr Clock::duration kHandshakeTime = seconds(20);
// The server's own pings free the streams of a client that has vanished.
constexpr Clock::duration kSilenceBeforePing = seconds(60);
constexpr Clock::duration kPingPatience = seconds(20);
constexpr Clock::duration kLongestStall = seconds(20);  // Of a socket that stays full.
constexpr Clock::duration kRetiringTime = seconds(2);
constexpr Clock::duration kLingeringTime = seconds(20);

// Within a tenth of `age`, or clients that came together would all come back together.
Clock::time_point RetirementTime(absl::Duration age) {
  constexpr absl::Duration kForEver = absl::Hours(1'000'000);
  thread_local std::minstd_rand random(std::random_device{}());
  const double factor = std::uniform_real_distribution(0.9, 1.1)(random);
  return Clock::now() + absl::ToChronoNanoseconds(std::min(age, kForEver) * factor);
}

}  // namespace

GrpcConnection::GrpcConnection(EventLoop& loop, int socket, const Runtime& runtime,
                               const Session::Router& router, absl::Duration max_age)
    : io_(loop.io()),
      socket_(io_, socket),
      stream_(socket, runtime.security.tls()),
      client_(runtime.dispatcher.NewClient()),
      session_(runtime, client_, router, [this](auto task) { Post(std::move(task)); }),
      read_bytes_(kLeastTurnBytes),
      phase_end_(RetirementTime(max_age)) {
  socket_.non_blocking(true);
}

void GrpcConnection::Start() {
  Post([] {});
}

void GrpcConnection::SayGoodbye() {
  Post([this] {
    if (phase_ >= Phase::kLingering) return;
    phase_ = Phase::kDraining;
    session_.RefuseNewCalls();
    session_.CloseWaitingCalls(ShuttingDownError());
  });
}

void GrpcConnection::Expel() {
  open_ = false;
  Post([this] { Close(); });
}

void GrpcConnection::Sweep(Clock::time_point now) {
  if (phase_ == Phase::kClosed) return;
  if ((pinged_ && now - *pinged_ > kPingPatience) ||
      (awaits_room_ && now - last_written_ > kLongestStall) ||
      (!session_.is_greeted() && now - born_ > kHandshakeTime) ||
      (phase_ == Phase::kLingering && now >= phase_end_)) {
    Close();
  } else if (phase_ == Phase::kServing && now >= phase_end_) {
    session_.AnnounceEnd();
    phase_ = Phase::kRetiring;
    phase_end_ = now + kRetiringTime;
  } else if (phase_ == Phase::kRetiring && now >= phase_end_) {
    session_.RefuseNewCalls();
    phase_ = Phase::kDraining;
  } else if (!pinged_ && now - last_heard() > kSilenceBeforePing) {
    pinged_ = now;
    session_.Ping();
  }
  session_.Sweep(now);
  // One that has stopped reading for want of memory tries again.
  if (session_.has_work() || session_.has_output() || !awaits_input_) Schedule();
}

void GrpcConnection::Post(std::function<void()> task) {
  boost::asio::post(io_, [self = shared_from_this(), task = std::move(task)] {
    task();
    self->Schedule();
  });
}

void GrpcConnection::Schedule() {
  if (std::exchange(scheduled_, true)) return;
  boost::asio::post(io_, [self = shared_from_this()] {
    self->scheduled_ = false;
    self->TakeTurn();
  });
}

void GrpcConnection::TakeTurn() try {
  // A client that does not read may go on calling only while there is memory for the answers.
  const auto may_read = [this] {
    return phase_ != Phase::kClosed && !awaits_input_ &&
           (unsent_.empty() || unsent_hold_.Check().ok());
  };
  // The work in hand comes first, but must not keep a new call or a cancellation unread.
  const bool read_is_due = ++turns_unread_ >= kMostTurnsUnread && !session_.is_swamped();
  if (may_read() && (read_is_due || !session_.has_work())) Read();
  const Clock::time_point end = Clock::now() + kTurnTime;
  session_.Work(end);
  if (!awaits_room_) Write();
  session_.Work(end);  // Those that have been written end, or take their next message.
  unsent_hold_.Set(unsent_.empty() ? 0 : std::ssize(unsent_) + session_.queued_bytes());

  if (phase_ < Phase::kLingering && unsent_.empty() && session_.is_over()) {
    shutdown(socket_.native_handle(), SHUT_WR);
    session_.Abandon();
    phase_ = Phase::kLingering;
    phase_end_ = Clock::now() + kLingeringTime;
  }
  const bool may_write = stream_.is_established() && !awaits_room_ && session_.has_output();
  if (session_.has_work() || may_write || may_read()) Schedule();
} catch (const std::exception& error) {
  Log(Severity::kError, absl::StrCat("a gRPC connection failed: ", error.what()));
  Close();
}

void GrpcConnection::Read() {
  turns_unread_ = 0;
  std::array<char, kTurnBytes> buffer;
  const std::span<char> space(buffer.data(), read_bytes_);
  const std::optional<size_t> count = stream_.Read(space);
  if (!count) return Close();
  if (*count < space.size()) {
    Await(stream_.read_waits_to_write() ? descriptor_base::wait_write : descriptor_base::wait_read,
          awaits_input_);
  }
  if (*count == 0) return;
  const Clock::time_point start = Clock::now();
  last_heard_.store(start, std::memory_order_relaxed);
  pinged_.reset();
  session_.Receive({space.data(), *count});
  // Bytes of tiny frames take a hundred times as long as those of a large message.
  read_bytes_ =
      Clock::now() - start > kTurnTime ? kLeastTurnBytes : std::min(2 * read_bytes_, kTurnBytes);
}

void GrpcConnection::Write() {
  if (!stream_.is_established() || phase_ >= Phase::kLingering) return;
  if (unsent_.empty() && session_.has_output()) {
    unsent_.reserve(2 * kTurnBytes);
    session_.Send(unsent_, kTurnBytes);
  }
  const std::optional<size_t> count = unsent_.empty() ? 0 : stream_.Write(unsent_);
  if (!count) return Close();
  std::string(unsent_, *count).swap(unsent_);  // An idle connection keeps no buffer.
  if (unsent_.empty()) return;
  last_written_ = Clock::now();
  Await(descriptor_base::wait_write, awaits_room_);
}

void GrpcConnection::Await(descriptor_base::wait_type event, bool& awaited) {
  awaited = true;
  socket_.async_wait(event, [self = shared_from_this(), &awaited](boost::system::error_code) {
    awaited = false;
    if (!self->scheduled_) self->TakeTurn();
  });
}

void GrpcConnection::Close() {
  phase_ = Phase::kClosed;
  open_ = false;
  boost::system::error_code ignored;
  std::ignore = socket_.close(ignored);
  unsent_.clear();
  session_.Abandon();
  if (session_.has_work()) Schedule();
}

}  // namespace deadeye::server
