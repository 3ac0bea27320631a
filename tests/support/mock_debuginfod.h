// Stands in for a debuginfod server.
#pragma once

#include "core/base/descriptor.h"
#include "tests/support/catch.h"
#include "tests/support/environment.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <thread>

namespace perfscope::test {

/// A debuginfod server on the loopback interface. `answer` maps a request to a whole response.
class MockDebuginfod {
public:
    explicit MockDebuginfod(std::function<std::string(std::string_view request)> answer) {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        auto* generic = reinterpret_cast<sockaddr*>(&address);
        REQUIRE((bind(listener_, generic, size) == 0 && listen(listener_, 4) == 0));
        getsockname(listener_, generic, &size);
        url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
        setenv("DEBUGINFOD_CACHE_PATH", cache_.path().c_str(), 1);
        setenv("no_proxy", "127.0.0.1", 1);
        server_ = std::thread([this, answer = std::move(answer)] {
            for (int client = 0; (client = accept(listener_, nullptr, nullptr)) >= 0;) {
                std::string request(4096, '\0');
                request.resize(std::max<ssize_t>(read(client, request.data(), request.size()), 0));
                ++requests_;
                writeAll(client, answer(request));
                clients_.push_back(client);
            }
        });
    }
    MockDebuginfod(const MockDebuginfod&) = delete;
    MockDebuginfod& operator=(const MockDebuginfod&) = delete;
    ~MockDebuginfod() {
        setenv("DEBUGINFOD_URLS", "", 1);
        shutdown(listener_, SHUT_RDWR);
        server_.join();
        close(listener_);
        std::ranges::for_each(clients_, close);
    }

    void announce() const { setenv("DEBUGINFOD_URLS", url_.c_str(), 1); }
    const std::string& url() const { return url_; }
    int requests() const { return requests_; }

private:
    TemporaryFolder cache_;
    int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    std::string url_;
    std::atomic<int> requests_ = 0;
    std::vector<int> clients_;
    std::thread server_;
};

inline std::string httpResponse(const std::string& body, std::size_t promisedSize) {
    return fmt::format("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                       promisedSize, body);
}

} // namespace perfscope::test
