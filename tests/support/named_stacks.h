// Traces whose stacks are written as text, and whose functions have names.
#pragma once

#include "tests/support/environment.h"
#include "tests/support/trace_writer.h"

#include <map>
#include <string>

namespace perfscope::test {

/// Functions whose names begin with "sys_" lie in the kernel, and the others in "//anon". Their
/// addresses depend on the order in which they first appear.
class NamedStacks {
public:
    /// With one event, cpu-clock.
    NamedStacks();

    TraceWriter& writer() { return writer_; }
    /// `stack` reads "main;run;parse". Without a time, samples come `period` apart.
    NamedStacks& add(std::string_view stack, std::uint64_t period = 1, Where at = {});

    /// Saves the trace and its symbols. They last as long as this does.
    std::filesystem::path save() const;
    LoadOptions options() const;
    Profile load() const { return loadProfile(save(), options()); }

    static constexpr Nanoseconds kStart = 1'000'000'000;

private:
    Address addressOf(const std::string& function);

    TemporaryFolder folder_;
    TraceWriter writer_;
    std::map<std::string, Address> addresses_;
    Nanoseconds now_ = kStart;
};

} // namespace perfscope::test
