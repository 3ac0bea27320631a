// One condition of a filter: a field, an operator and a value.
#pragma once

#include "core/query/filter_syntax.h"
#include "core/store/trace.h"

#include <atomic>
#include <mutex>

namespace perfscope {

class Condition {
public:
    /// Throws FilterError.
    Condition(const FilterSyntax& syntax, const FieldRegistry& fields);

    const Field& field() const { return field_; }

    /// Appends the rows that match. Safe from any thread, for one profile.
    void keepMatches(const Reading& reading, std::span<const RowIndex> rows,
                     std::vector<RowIndex>& matches) const;

private:
    /// Holds every signed and every unsigned value of a field.
    __extension__ using Number = __int128;

    static std::optional<Number> parseNumber(std::string_view text);
    bool isNegated() const;
    bool holdsFor(Number value) const;
    bool holdsForText(const std::string& text) const;
    bool holdsForFunction(const Profile& profile, FunctionId id) const;
    bool holdsForCode(const Profile& profile, std::uint64_t code) const;
    bool rememberedForCode(const Profile& profile, std::uint64_t code) const;
    void prepareForText(const Profile& profile) const;

    Field field_;
    FilterOperator operator_;
    std::string text_;
    Number number_ = 0;
    bool testsEachFunction_ = false;

    mutable std::once_flag prepared_;
    /// Direct-mapped: a code, above one bit that marks the entry as used and one for the answer.
    mutable std::vector<std::atomic<std::uint64_t>> answers_;
    mutable IdVector<FrameId, std::uint8_t> frameMatches_;
};

} // namespace perfscope
