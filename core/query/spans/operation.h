// One paired span, such as a system call or a request, as views speak of it.
#pragma once

#include "core/decoders/pairs/paired_spans.h"
#include "core/query/colors/tint.h"
#include "core/query/spans/explanation.h"
#include "core/store/span_table.h"

namespace perfscope {

const SpanTable& spanTableOf(const Trace& trace);
bool hasOperations(const Trace& trace);
/// The rows of the table `spans` that are pairs of events.
RowSet operationRows(const Trace& trace);
TrackKey trackOfOwner(PairKind kind, std::uint32_t owner);

/// The same as that of the thread's state.
Tint tintOfUse(TimeUse use);

struct Operation {
    /// `row` is one of operationRows. The profile outlives this.
    Operation(const Profile& profile, RowIndex row);

    const Profile& profile;
    RowIndex row;
    Span span;
    const SpanSource& source;
    PairKind kind;

    std::string name() const { return source.nameOf(profile, span.name); }
    /// Absent where no one thread spent that time in it.
    std::optional<ThreadTime> threadTime() const;
    TrackKey track() const;
    /// For --within: it matches this span alone.
    std::string filter() const;
    /// What `--show why --of` takes for it.
    std::string subject() const;

    /// Its length, owner, arguments and result. It reads the file.
    std::vector<DetailRow> summarize() const;
    /// The same, with where its time went and its stack.
    std::vector<DetailSection> describe(const std::stop_token& stop) const;
};

/// The operation that a subject names. Throws UsageError.
RowIndex findOperation(const Profile& profile, const std::string& subject);

} // namespace perfscope
