// Writes tracepoints by name, for tests of spans and counters.
#pragma once

#include "core/query/selection.h"
#include "tests/support/scheduler_writer.h"

#include <variant>

namespace perfscope::test {

/// The trace is of x86-64, where these are system calls.
inline constexpr std::int64_t kRead = 0;
inline constexpr std::int64_t kWrite = 1;
inline constexpr std::int64_t kFdatasync = 75;
inline constexpr std::int64_t kFutex = 202;

class PairWriter : public SchedulerWriter {
public:
    using Value = std::variant<std::int64_t, std::string>;

    explicit PairWriter(const std::string& architecture = "x86_64",
                        ByteOrder order = ByteOrder::little);

    /// Each field is a `long`, or with "[16]" after its name a text. Call it before any record.
    void declare(const std::string& name, const std::vector<std::string>& fields = {},
                 const std::string& printFormat = "\"\"");
    void emit(const std::string& name, Where at, const std::vector<Value>& values = {},
              const std::vector<Address>& frames = {0x1000});

    void addSystemCalls();
    void enter(const Where& at, std::int64_t number, std::int64_t first = 0,
               std::int64_t second = 0);
    void leave(const Where& at, std::int64_t number, std::int64_t result = 0);
    void call(std::int32_t tid, TimeRange time, std::int64_t number, std::int64_t result = 0);

private:
    std::map<std::string, std::size_t> declared_;
};

/// The thread 101 serves 23 requests, each a call of `probe:serve`, and 20 of them run for 100 µs.
/// The request at 10 ms runs for 4 ms more, at 0x2000; the one at 20 ms sleeps for 5 ms, at 0x3000;
/// the one at 30 ms waits 6 ms on a futex, at 0x4000, for "indexer" (102), which runs at 0x5000,
/// and then 1 ms for the CPU that "hog" (103) holds.
PairWriter serverWithSlowRequests();

/// "a b, c d": those fields of each selected row, track by track. An absent value is "-".
std::string listedRows(const Profile& profile, std::string_view table,
                       const std::vector<std::string>& fields, const Selection& selection = {});

} // namespace perfscope::test
