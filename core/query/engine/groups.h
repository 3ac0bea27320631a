// The second step of a query. One sort by key brings together what belongs together: the tallies
// of different threads, of codes with the same text, and of different sources. Nothing is copied;
// a group's numbers are added up from its members when they are read.
#pragma once

#include "core/query/calls/call_labels.h"
#include "core/query/engine/key_texts.h"
#include "core/query/engine/tallies.h"
#include "core/query/results/result_table.h"
#include "core/query/statistics/summary.h"
#include "core/store/row_set.h"

namespace perfscope {

class Groups {
public:
    Groups(Query query, const std::stop_token& stop);
    Groups(const Groups&) = delete;
    Groups& operator=(const Groups&) = delete;

    const Query& query() const { return query_; }
    std::size_t size() const { return starts_.size(); }

    /// A number, or a code of the source of the group's first member.
    FieldValue keyOf(RowIndex group, std::size_t key) const;
    void appendKeyText(RowIndex group, std::size_t key, std::string& out) const;
    /// The same for people, of a key that is a function.
    std::string shownFunction(RowIndex group, std::size_t key) const;
    /// And of any other, as its field shows it in one of the group's rows.
    std::string shownKey(RowIndex group, std::size_t key) const;
    FieldValue valueOf(RowIndex group, std::size_t measure) const;
    RowLink linkOf(RowIndex group) const;
    /// Their members lie anywhere in memory, so asking for them ahead halves the time to read them.
    void prefetch(RowSet::Block groups) const;
    void prefetchStacks(RowSet::Block groups, std::size_t key) const;

private:
    /// The tallies of one thread and source. Members are numbered through all parts.
    struct Part {
        Tallies tallies;
        std::size_t source = 0;
        RowIndex firstMember = 0;
    };
    struct Member {
        const Part* part;
        std::size_t index;
    };
    /// Every value of one measured field, group by group.
    struct Values {
        Column<std::uint64_t> orderKeys;
        Column<std::uint32_t> starts;
        /// Of the groups that are too large to summarise on demand.
        std::map<RowIndex, Summary> summaries;
    };

    void plan();
    ResultColumn orderOfKey(std::size_t key, const std::stop_token& stop) const;
    void sortMembers(const std::stop_token& stop);
    Values gatherValues(std::size_t source, std::size_t field, const std::stop_token& stop);

    Member memberAt(RowIndex number) const;
    Member firstOf(RowIndex group) const { return memberAt(members_[starts_[group]]); }
    template <typename Visit>
    void forEachMember(RowIndex group, std::size_t source, Visit visit) const;
    Tally tallyOf(RowIndex group, std::size_t source, std::size_t field) const;
    Summary summaryOf(RowIndex group, std::size_t source, std::size_t field) const;
    FieldValue meanOf(RowIndex group, const Measure& measure, std::size_t field,
                      const Tally& tally) const;
    FieldValue amongCodes(RowIndex group, const Measure& measure, std::size_t key) const;
    /// The label of a function whose name alone would make this row look like a neighbour.
    std::optional<Label> namesakeIn(RowIndex group) const;

    Query query_;
    KeyTexts texts_;
    std::vector<TallyPlan> plans_;
    /// For each measure: its place among the measured fields or the keys of its source.
    std::vector<std::size_t> places_;
    std::vector<Part> parts_;
    RowIndex memberCount_ = 0;
    /// In the order of their keys, and the position among them at which each group starts.
    RowSet members_;
    RowSet starts_;
    /// The key of FieldType::Function, and the starts of the groups that differ from the one
    /// before in nothing but that function's identity.
    std::optional<std::size_t> functionKey_;
    RowSet namesakeStarts_;
    std::map<std::pair<std::size_t, std::size_t>, Values> values_;
};

} // namespace perfscope
