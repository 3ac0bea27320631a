// Everything that a view, a report or an export is about, as a value that can go to any thread.
#pragma once

#include "core/query/calls/stack_transform.h"
#include "core/query/selection.h"
#include "core/query/time_text.h"
#include "core/store/table.h"

#include <condition_variable>

namespace perfscope {

/// Shares suit recordings of different length; absolute costs suit two runs of the same work. The
/// last divides each side's costs by the number of its spans.
enum class CompareBy { Share, Absolute, PerSpan };
/// As --compare takes them.
inline constexpr std::array<std::string_view, 3> kCompareByNames{"shares", "absolute", "per-span"};

/// What the selection is compared with: another trace, or another time range or other spans of this
/// one.
struct Baseline {
    Profile profile;
    /// The scope's filter and weight, its event as this profile numbers it, and a range of its own.
    Selection selection;
    /// The file's name, or the range.
    std::string label;
    /// The scope's event has no counterpart in this profile.
    bool lacksEvent = false;
};

/// `other` may be `profile` itself. An empty `within` keeps the selection's.
Baseline baselineFor(const Profile& profile, const Selection& selection, const Profile& other,
                     const std::optional<TimeBounds>& time, const std::string& within = {});

/// A selection's samples, found by the first query that asks and kept for the others.
class SharedSamples {
public:
    RowSet get(const Profile& profile, const Selection& selection, const std::stop_token& stop);

private:
    std::mutex mutex_;
    std::condition_variable_any finished_;
    bool isSelecting_ = false;
    std::optional<RowSet> samples_;
};

struct Scope {
    Profile profile;
    Selection selection;
    StackShape shape;
    std::optional<Baseline> baseline;
    CompareBy compareBy = CompareBy::Share;
    /// Null where queries do not share them.
    std::shared_ptr<SharedSamples> shared;

    const Trace& trace() const { return *profile.trace; }
    /// The rows that `wanted` selects, without selecting them again where they are shared. Throws
    /// as selectRows does.
    RowSet rows(const Table& table, const Selection& wanted, const std::stop_token& stop) const;
    RowSet rows(const Table& table, const std::stop_token& stop) const {
        return rows(table, selection, stop);
    }
    RowSet samples(const std::stop_token& stop) const { return rows(trace().sampleRows(), stop); }
    /// With a further condition on both sides and, if given, one event.
    Scope narrowed(const std::string& condition, std::optional<EventId> event = {}) const;
};

/// Throws UsageError when the baseline has no counterpart of the scope's event.
void requireEventInBaseline(const Scope& scope);

inline constexpr const char* kInTheBaseline = "In the baseline: ";

/// Runs `work`, and makes any Error of it say which side it is about.
template <typename Work>
auto inTheBaseline(Work work) {
    try {
        return work();
    } catch (const UsageError& error) {
        throw UsageError(kInTheBaseline + std::string(error.what()));
    } catch (const Error& error) {
        throw Error(kInTheBaseline + std::string(error.what()));
    }
}

} // namespace perfscope
