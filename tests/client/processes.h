// The real server, and the other programs that the SDK's tests need.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace deadeye::testing {

// A folder that is removed with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string Path(const std::string& name) const { return folder_ + "/" + name; }
  std::string Read(const std::string& name) const;
  std::string Write(const std::string& name, const std::string& text) const;  // Returns its path.

  // Writes NAME.crt, signed by itself for the host NAME, and NAME.key.
  void MakeCertificate(const std::string& name) const;

 private:
  std::string folder_;
};

// A deadeye-server. By default it listens on a socket file, where no other program can take its
// place while it is down.
class Server {
 public:
  explicit Server(std::vector<std::string> flags = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  const std::string& address() const { return address_; }

  void Start();  // Returns once it listens.
  void Stop(int signal);
  void Drain() const;   // Asks it to stop, and does not wait.
  void Freeze() const;  // Its connections stay open, and nothing answers.
  void Thaw() const;

 private:
  Scratch scratch_;
  std::vector<std::string> command_;
  std::string address_;
  pid_t pid_ = 0;
};

}  // namespace deadeye::testing
