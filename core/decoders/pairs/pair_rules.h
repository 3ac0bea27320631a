// The table of tracepoints that make pairs. A new row there gets its lane, statistics, filters,
// reports and export.
#pragma once

#include "core/decoders/pairs/paired_spans.h"
#include "core/decoders/tracepoints/payload_words.h"

namespace perfscope {

/// What names a span: the first sample that had its value of the rule's `label`.
struct NameSource {
    const Trace& trace;
    EventId event{};
    /// Null when the event lacks it.
    const TracepointField* label = nullptr;
    Bytes payload;
    /// What the `*` of the rule stood for.
    std::string_view stem;
    bool isOfNarrowTask = false;

    std::uint64_t number() const {
        return label != nullptr ? label->integer(payload).value_or(0) : 0;
    }
    std::string_view text() const {
        return label != nullptr ? label->text(payload).value_or("") : "";
    }
};

/// Fields go by their names, with `|` between those that kernels differ in.
struct PairRule {
    PairKind kind{};
    /// A `*` stands for the same text in both.
    std::string_view begin;
    std::string_view end;
    /// Beside their owner, both events agree in this field.
    std::string_view key;
    std::string_view label;
    /// Empty for a span that cannot be named.
    std::string (*nameOf)(const NameSource&) = nullptr;
    /// The field of the end that holds a negative errno.
    std::string_view result;
    /// The event that asks for the operation, from which its delay counts.
    std::string_view request;
    /// The event after which the same operation begins again.
    std::string_view retry;
};

std::span<const PairRule> pairRules();

inline constexpr std::string_view kUnknownSpanName = "unknown";

} // namespace perfscope
