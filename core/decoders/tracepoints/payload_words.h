// Payloads for people: as perf prints them, and with names for the numbers in them.
#pragma once

#include "core/decoders/tracepoints/print_format.h"
#include "core/decoders/tracepoints/system_calls.h"

namespace perfscope {

/// Safe from any thread. The members that take a sample read the file.
class PayloadWords {
public:
    PayloadWords(const Trace& trace, const TracepointFormats& formats);

    const SystemCalls& systemCalls() const { return calls_; }

    /// As `perf script` prints it. A format that cannot be evaluated gives each field's value.
    std::string printed(const Profile& profile, SampleIndex sample) const;
    /// The same, with the name of a system call and of its error.
    std::string shown(const Profile& profile, SampleIndex sample) const;

    /// "EAGAIN (-11)", "254,0", "kfree+0x2b". Empty where the field's value says it all.
    std::string meaningOf(const Profile& profile, SampleIndex sample, std::string_view name) const;
    /// Whether the field's meaning is a function of the kernel.
    bool holdsKernelCode(EventId event, std::string_view name) const;
    /// Only the names that the print format gives to the field's value or bits.
    std::string symbolicName(const Profile& profile, EventId event, std::string_view name,
                             Bytes payload) const;

private:
    /// Made when an event is first asked about.
    struct OfEvent {
        std::once_flag made;
        std::optional<PrintFormat> whole;
        std::map<std::string, PrintFormat, std::less<>> symbolic;
        /// By field: the conversion that prints it as it is.
        std::map<std::string, std::string, std::less<>> conversions;
    };

    const OfEvent& of(EventId event) const;
    std::string nameOfNumber(SampleIndex sample, const TracepointField& field,
                             std::int64_t value) const;

    const Trace& trace_;
    const TracepointFormats& formats_;
    SystemCalls calls_;
    mutable std::map<EventId, OfEvent> events_;
};

/// "254,0", from the kernel's own form of dev_t.
std::string deviceName(std::uint64_t device);

/// The field with the number of the system call; null for other tracepoints.
const TracepointField* systemCallField(const TracepointFormat& format);

} // namespace perfscope
