#include "core/base/descriptor.h"
#include "tests/support/catch.h"
#include "tests/support/subjects.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <thread>

namespace perfscope::test {
namespace {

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
        unsetenv("DEBUGINFOD_URLS");
        shutdown(listener_, SHUT_RDWR);
        server_.join();
        close(listener_);
        std::ranges::for_each(clients_, close);
    }

    void announce() const {
        setenv("DEBUGINFOD_URLS", url_.c_str(), 1);
        setenv("DEBUGINFOD_CACHE_PATH", cache_.path().c_str(), 1);
        setenv("no_proxy", "127.0.0.1", 1);
    }
    int requests() const { return requests_; }

private:
    TemporaryFolder cache_;
    int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    std::string url_;
    std::atomic<int> requests_ = 0;
    std::vector<int> clients_;
    std::thread server_;
};

std::string httpResponse(const std::string& body, std::size_t promisedSize) {
    return fmt::format("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                       promisedSize, body);
}

TEST_CASE("debuginfod is asked only when the user has named a server", "[symbols]") {
    const TemporaryFolder folder;
    const auto binary = compileSubject("spin.c", folder / "spin");
    const std::string id = buildIdOfFile(binary);
    traceOfAddresses("/absent/program", id, {symbolAddress(binary, "work")})
        .save(folder / "perf.data");
    const auto load = [&](NameDepth depth, Progress& progress, bool defers = false) {
        return loadTrace(folder / "perf.data", {{.defersDownloads = defers}}, progress)
            .named(depth, progress);
    };
    Progress progress;
    std::string served = readFile(binary);

    SECTION("and gives names, after the first naming where that must not wait") {
        const MockDebuginfod server([&](std::string_view request) {
            return request.starts_with("GET /buildid/" + id) ? httpResponse(served, served.size())
                                                             : "";
        });
        CHECK(hasNotice(load(NameDepth::Lines, progress), "No function names"));
        server.announce();
        CHECK(hasNotice(load(NameDepth::Symbols, progress, true), "No function names"));
        CHECK(server.requests() == 0);
        CHECK(columnOf(load(NameDepth::Symbols, progress), "sym").at(0) == "work");
        CHECK(columnOf(load(NameDepth::Symbols, progress, true), "sym").at(0) == "work");
        CHECK(server.requests() == 1);
    }
    SECTION("and is not believed about another build") {
        served = readFile(compileSubject("spin.c", folder / "other", {"-DWORK=other"}));
        const MockDebuginfod server(
            [&](std::string_view) { return httpResponse(served, served.size()); });
        server.announce();
        CHECK(hasNotice(load(NameDepth::Lines, progress), "No function names"));
        CHECK(server.requests() > 0);
    }
    SECTION("and a download that stalls can be cancelled") {
        std::string stage;
        const MockDebuginfod server([&](std::string_view) {
            stage = progress.state().stage;
            progress.cancel();
            return httpResponse("part", served.size());
        });
        server.announce();
        CHECK_THROWS_AS(load(NameDepth::Lines, progress), Cancelled);
        CHECK(stage == "Downloading the debug file of program");
    }
}

} // namespace
} // namespace perfscope::test
