#include "server/http/connection.h"

#include <poll.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "boost/asio/co_spawn.hpp"
#include "boost/asio/dispatch.hpp"
#include "boost/asio/redirect_error.hpp"
#include "boost/asio/ssl/stream.hpp"
#include "boost/asio/steady_timer.hpp"
#include "boost/asio/use_awaitable.hpp"
#include "boost/asio/write.hpp"
#include "boost/beast/core/buffers_to_string.hpp"
#include "boost/beast/core/flat_buffer.hpp"
#include "boost/beast/http/parser.hpp"
#include "boost/beast/http/string_body.hpp"
#include "server/api/guard.h"
#include "server/api/level_upload.h"
#include "server/http/cors.h"
#include "server/http/routes.h"
#include "server/runtime/log.h"

namespace deadeye::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::awaitable;
using boost::system::error_code;
using Socket = asio::generic::stream_protocol::socket;
using Parser = http::request_parser<http::string_body>;

constexpr size_t kReadBytes = 16 << 10;
constexpr size_t kMaxHeaderBytes = 32 << 10;
// How long an expelled client has to take the response that says why.
constexpr absl::Duration kFarewellTime = absl::Seconds(1);

#ifdef POLLRDHUP
constexpr short kPeerClosed = POLLRDHUP;
#else
constexpr short kPeerClosed = POLLHUP;
#endif

std::string_view View(boost::beast::string_view text) { return {text.data(), text.size()}; }

boost::beast::string_view ForBeast(std::string_view text) { return {text.data(), text.size()}; }

const std::string& HttpDate() {
  thread_local int64_t second = 0;
  thread_local std::string date;
  const absl::Time now = absl::Now();
  if (std::exchange(second, absl::ToUnixSeconds(now)) != absl::ToUnixSeconds(now)) {
    date = absl::FormatTime("%a, %d %b %Y %H:%M:%S GMT", now, absl::UTCTimeZone());
  }
  return date;
}

std::string FormatHead(const HttpResponse& response, bool keep_alive) {
  constexpr unsigned kVersion = 11;
  http::fields fields;
  fields.set(http::field::date, HttpDate());
  fields.set(http::field::content_type, ForBeast(response.content_type));
  fields.set(http::field::content_length, std::to_string(response.body.size()));
  fields.set(http::field::connection, keep_alive ? "keep-alive" : "close");
  fields.set(http::field::cache_control, "no-store");
  fields.set("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : response.headers) fields.set(ForBeast(name), ForBeast(value));
  return boost::beast::buffers_to_string(
      http::fields::writer(fields, kVersion, static_cast<unsigned>(response.status)).get());
}

// With any coding but `chunked` alone, the body cannot be read, nor the next request found.
absl::Status CheckTransferCoding(const Parser& parser) {
  const auto& message = parser.get();
  const size_t count = message.count(http::field::transfer_encoding);
  if (count == 0) return absl::OkStatus();
  if (count == 1 && boost::beast::iequals(message[http::field::transfer_encoding], "chunked")) {
    return absl::OkStatus();
  }
  return {parser.chunked() ? absl::StatusCode::kUnimplemented : absl::StatusCode::kInvalidArgument,
          "Transfer-Encoding: must be chunked, or left out"};
}

// Beast parses what Read brings, rather than reading for itself, so that each byte is accounted for
// as it arrives and one body of code serves TLS and plain text.
class Connection final : public Job,
                         public Roster::Member,
                         public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, asio::ssl::context* tls, Runtime& runtime, Roster& roster)
      : Job(runtime.dispatcher.NewClient()),
        socket_(std::move(socket)),
        runtime_(runtime),
        roster_(roster) {
    if (tls != nullptr) tls_.emplace(socket_, *tls);
  }

  ~Connection() override { roster_.Remove(*this); }

  awaitable<void> Serve() {
    roster_.Add(*this);
    if (tls_) {
      Enter(Phase::kSending, runtime_.options.http_timeout);
      co_await tls_->async_handshake(asio::ssl::stream_base::server, Awaited());
      if (error_) Log(Severity::kDebug, "a TLS handshake failed: " + error_.message());
    }
    for (bool keep_alive = true; keep_alive && !error_;) {
      Enter(Phase::kIdle, runtime_.options.http_idle_timeout);
      while (!SkipBlankLines() && !error_) co_await Read();
      if (!error_) keep_alive = co_await Exchange();
    }
    if (!error_) co_await Linger();
  }

  bool WaitsForClient() const override { return phase_ != Phase::kWorking; }

  Quota::Hold& memory() override { return hold(); }

  void Expel(const absl::Status& why) override {
    expelled_ = why;
    error_code ignored;
    if (phase_ == Phase::kReceiving) {
      std::ignore = socket_.shutdown(Socket::shutdown_receive, ignored);  // Ends the read.
      Enter(Phase::kSending, kFarewellTime);
    } else {
      std::ignore = socket_.close(ignored);
    }
  }

  absl::Status Abandoned() const override {
    pollfd peer{.fd = descriptor_, .events = kPeerClosed};
    return poll(&peer, 1, 0) > 0 ? absl::CancelledError("the client closed the connection")
                                 : absl::OkStatus();
  }

  void Finish(absl::StatusOr<api::Reply> reply) override {
    // Serve keeps the connection alive until it has the reply.
    asio::dispatch(socket_.get_executor(), [this, reply = std::move(reply)]() mutable {
      reply_ = std::move(reply);
      timer_.cancel();
    });
  }

 private:
  enum class Phase { kIdle, kReceiving, kWorking, kSending };

  // For an operation that reports to `error_`.
  asio::redirect_error_t<asio::use_awaitable_t<>> Awaited() {
    return asio::redirect_error(asio::use_awaitable, error_);
  }

  // The time is for the whole phase, so that a trickle of bytes does not prolong it.
  void Enter(Phase phase, absl::Duration time) {
    phase_ = phase;
    roster_.Renew(*this);
    timer_.expires_after(absl::ToChronoNanoseconds(time));
    timer_.async_wait([weak = weak_from_this()](error_code /*cancelled*/) {
      const auto self = weak.lock();
      if (self == nullptr || self->timer_.expiry() > std::chrono::steady_clock::now()) return;
      self->Expel(absl::DeadlineExceededError("the request did not arrive within http_timeout"));
    });
  }

  // Some clients end a body with a line break that they do not count. True if a request follows.
  bool SkipBlankLines() {
    const std::string_view text(static_cast<const char*>(input_.data().data()), input_.size());
    input_.consume(std::min(text.find_first_not_of("\r\n"), text.size()));
    return input_.size() > 0;
  }

  awaitable<void> Read() {
    const auto space = input_.prepare(kReadBytes);
    if (tls_) {
      input_.commit(co_await tls_->async_read_some(space, Awaited()));
    } else {
      input_.commit(co_await socket_.async_read_some(space, Awaited()));
    }
  }

  awaitable<void> Write(std::string_view head, std::string_view body) {
    const std::array<asio::const_buffer, 2> parts = {asio::buffer(head), asio::buffer(body)};
    if (tls_) {
      co_await asio::async_write(*tls_, parts, Awaited());
    } else {
      co_await asio::async_write(socket_, parts, Awaited());
    }
  }

  // Answers one request. False if it is the connection's last.
  awaitable<bool> Exchange() {
    const Lifecycle::InFlight in_flight(runtime_.lifecycle);
    Enter(Phase::kReceiving, runtime_.options.http_timeout);
    Parser parser;
    parser.header_limit(kMaxHeaderBytes);
    // Receive checks the body's size, once it is known which RPC to count a refusal for.
    parser.body_limit(std::numeric_limits<std::uint64_t>::max());
    HttpResponse response = co_await Respond(parser, in_flight.after_shutdown());
    ShareWithOrigin(View(parser.get()[http::field::origin]), runtime_.options.cors_origins,
                    response);
    FreeBody(parser);
    is_level_ = false;

    const bool keep_alive = parser.is_done() && parser.keep_alive() &&
                            CheckTransferCoding(parser).ok() && expelled_.ok() &&
                            !runtime_.lifecycle.stopping();
    const std::string head = FormatHead(response, keep_alive);
    std::string_view body = response.body;
    if (parser.is_header_done() && parser.get().method() == http::verb::head) body = {};
    Enter(Phase::kSending, expelled_.ok() ? runtime_.options.http_timeout : kFarewellTime);
    roster_.SetBytes(*this, std::ssize(body));
    co_await Write(head, body);
    hold().Clear();
    co_return keep_alive;
  }

  awaitable<HttpResponse> Respond(Parser& parser, bool after_shutdown) {
    absl::Status status = co_await Receive(parser, &Parser::is_header_done);
    if (absl::IsResourceExhausted(status)) co_return ErrorResponse(status, /*status=*/431);
    if (status.ok()) status = CheckTransferCoding(parser);
    if (!status.ok()) co_return ErrorResponse(status);

    const auto& message = parser.get();
    auto route = Route({.method = View(message.method_string()),
                        .target = View(message.target()),
                        .authorization = View(message[http::field::authorization]),
                        .content_encoding = View(message[http::field::content_encoding]),
                        .origin = View(message[http::field::origin])},
                       runtime_);
    if (auto* const response = std::get_if<HttpResponse>(&route)) co_return std::move(*response);
    const api::Rpc rpc = std::get<api::Rpc>(route);
    is_level_ = rpc == api::Rpc::kPutLevel;

    if (boost::beast::iequals(message[http::field::expect], "100-continue") &&
        message.version() >= 11 && CheckBodySize(parser).ok()) {
      co_await Write("HTTP/1.1 100 Continue\r\n\r\n", "");
    }
    status = co_await Receive(parser, &Parser::is_done);
    if (!status.ok()) {
      runtime_.dispatcher.Refuse(rpc, status);
      co_return ErrorResponse(status);
    }

    phase_ = Phase::kWorking;
    timer_.expires_at(asio::steady_timer::time_point::max());
    Request request{.rpc = rpc,
                    .encoding = api::Encoding::kJson,
                    .bytes = message.body(),
                    .after_shutdown = after_shutdown};
    if (is_level_) request.on_level_read = [this, &parser] { FreeBody(parser); };
    runtime_.dispatcher.Run(*this, request);
    if (!reply_) co_await timer_.async_wait(Awaited());
    co_return CallResponse(*std::exchange(reply_, std::nullopt));
  }

  // Parses until `enough` is true.
  awaitable<absl::Status> Receive(Parser& parser, bool (Parser::*enough)() const) {
    while (!(parser.*enough)()) {
      if (absl::Status size = CheckBodySize(parser); !size.ok()) co_return size;
      error_code problem = http::error::need_more;
      if (input_.size() > 0) input_.consume(parser.put(input_.data(), problem));
      // Beast limits the head, but not the lines between chunks.
      if (problem == http::error::header_limit ||
          (problem == http::error::need_more && input_.size() > kMaxHeaderBytes)) {
        co_return absl::ResourceExhaustedError(absl::StrCat(
            "the request's headers, or a chunk's, are longer than ", kMaxHeaderBytes, " bytes"));
      }
      if (problem && problem != http::error::need_more) {
        co_return absl::InvalidArgumentError("the request is not HTTP/1.1: " + problem.message());
      }
      if (absl::Status room = CountBody(parser); !room.ok()) co_return room;
      if (problem) co_await Read();
      if (!expelled_.ok()) co_return expelled_;
      if (error_) co_return absl::InvalidArgumentError("the request ended early");
    }
    co_return absl::OkStatus();
  }

  // A level's body counts against the levels' memory. It has the time of a request for each
  // request's worth of bytes.
  absl::Status CountBody(Parser& parser) {
    std::string& body = parser.get().body();
    if (!is_level_) {
      roster_.SetBytes(*this, std::ssize(body));
      return absl::OkStatus();
    }
    const api::Limits& limits = runtime_.options.limits;
    if (!level_room_) {
      level_room_.emplace();
      // Pages cost nothing until they are written, and doubling would hold the body twice.
      if (parser.chunked()) body.reserve(limits.max_level_bytes + kReadBytes);
    }
    const int64_t before = level_room_->bytes();
    if (std::ssize(body) / limits.max_request_bytes > before / limits.max_request_bytes &&
        expelled_.ok()) {
      Enter(Phase::kReceiving, runtime_.options.http_timeout);
    }
    return runtime_.dispatcher.Reserve(*level_room_, std::ssize(body) - before);
  }

  void FreeBody(Parser& parser) {
    std::string().swap(parser.get().body());
    level_room_.reset();
  }

  // Counts what has been promised too, to refuse it before it is sent.
  absl::Status CheckBodySize(const Parser& parser) const {
    if (!parser.is_header_done()) return absl::OkStatus();
    const uint64_t size = parser.content_length().value_or(parser.get().body().size());
    const api::Limits& limits = runtime_.options.limits;
    const int64_t limit = is_level_ ? limits.max_level_bytes : limits.max_request_bytes;
    if (std::cmp_less_equal(size, limit)) return absl::OkStatus();
    return absl::ResourceExhaustedError(
        absl::StrCat("the request has ", size, " bytes or more, and ",
                     is_level_ ? "max_level_bytes" : "max_request_bytes", " is ", limit));
  }

  // Closing on unread bytes resets the connection, and a client that is still sending would lose
  // the response that refuses it.
  awaitable<void> Linger() {
    std::ignore = socket_.shutdown(Socket::shutdown_send, error_);
    input_.clear();
    while (!error_) co_await socket_.async_read_some(input_.prepare(kReadBytes), Awaited());
  }

  Socket socket_;
  const int descriptor_ = socket_.native_handle();  // For workers, which must not touch `socket_`.
  std::optional<asio::ssl::stream<Socket&>> tls_;
  asio::steady_timer timer_{socket_.get_executor()};
  Runtime& runtime_;
  Roster& roster_;
  Phase phase_ = Phase::kIdle;
  boost::beast::flat_buffer input_;
  bool is_level_ = false;  // The request in hand is a PutLevel.
  std::optional<api::UploadRoom> level_room_;
  error_code error_;
  absl::Status expelled_;
  std::optional<absl::StatusOr<api::Reply>> reply_;
};

}  // namespace

void ServeConnection(Socket socket, asio::ssl::context* tls, Runtime& runtime, Roster& roster) {
  const auto executor = socket.get_executor();
  const auto connection = std::make_shared<Connection>(std::move(socket), tls, runtime, roster);
  asio::co_spawn(executor, connection->Serve(), [connection](const std::exception_ptr& error) {
    if (error) Log(Severity::kError, "an HTTP connection failed, most likely for want of memory");
  });
}

}  // namespace deadeye::server
