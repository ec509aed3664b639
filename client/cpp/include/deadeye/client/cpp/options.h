#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace deadeye {

// Certificates and keys are PEM text, not file names.
struct TlsOptions {
  std::string ca_pem;           // Who may vouch for the server. Empty: the system's authorities.
  std::string certificate_pem;  // With `key_pem`: this client's identity, for mutual TLS.
  std::string key_pem;
  std::string server_name;  // The name in the server's certificate. Empty: the address's host.
};

struct ClientOptions {
  // HOST:PORT, unix:PATH, or ipv4:IP:PORT,IP:PORT. Calls take turns over every address of a host
  // or a list.
  std::string address = "127.0.0.1:50051";
  // For each call and each tick, retries included; up to a day.
  std::chrono::milliseconds timeout = std::chrono::seconds(2);
  // How often to try a call or a tick while the server is UNAVAILABLE; from 1 to 5.
  int max_attempts = 3;
  // The silence after which a connection is probed; from 10 s, which servers enforce, to a day.
  std::chrono::seconds keepalive_interval{20};
  std::optional<TlsOptions> tls;  // Unset: plain text.
  std::string token;              // A bearer token. Empty: none.
  // Watch each server's health, and leave out one that is shutting down.
  bool watch_health = true;
  // For putting a level; up to a day. A call that waits for one to be put again then has its own
  // timeout anew.
  std::chrono::milliseconds level_timeout = std::chrono::minutes(2);
};

struct CallOptions {
  std::optional<std::chrono::milliseconds> timeout;  // Up to a day. Unset: the client's.
};

struct StreamOptions {
  int max_pending_ticks = 8;  // Sent, and their results not yet taken. Below 1 counts as 1.
};

}  // namespace deadeye
