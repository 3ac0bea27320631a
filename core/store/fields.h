// The registry of sample fields, which feeds the table, inspector, filter, grouping and exports.
#pragma once

#include "core/base/ids.h"
#include "core/base/units.h"
#include "core/store/names.h"

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

struct Profile;

enum class FieldType {
    Unsigned,
    /// The value holds the bits of a std::int64_t.
    Signed,
    Hex,
    /// The value is a code for `appendText`. Different codes may have the same text.
    Text,
    /// Text whose code is a StackId. A filter on it tests each function.
    Stack,
};

using FieldValue = std::optional<std::uint64_t>;

/// Sets a value for each sample. Safe from any thread; may throw Error when it reads the file.
using FieldReader =
    std::function<void(const Profile&, std::span<const SampleIndex>, std::span<FieldValue>)>;
using TextWriter = std::function<void(const Profile&, std::uint64_t code, std::string& out)>;

struct Field {
    std::string name;
    std::string description;
    FieldType type = FieldType::Unsigned;
    Unit unit = Unit::None;
    NameDepth needs = NameDepth::None;
    /// The events whose samples can have it.
    std::vector<EventId> events;
    FieldReader read;
    TextWriter appendText;

    bool isText() const { return type == FieldType::Text || type == FieldType::Stack; }
    bool appliesTo(EventId event) const;
    FieldValue valueOf(const Profile& profile, SampleIndex sample) const;
    /// As scripts get it, before escaping: no units and no digit groups.
    void appendPlain(const Profile& profile, std::uint64_t value, std::string& out) const;
    std::string plain(const Profile& profile, std::uint64_t value) const;
    /// As people read it: with units and digit groups.
    std::string display(const Profile& profile, std::uint64_t value) const;
};

/// Makes a reader from a function of (const Profile&, SampleIndex) that returns a FieldValue.
template <typename ReadOne>
FieldReader eachSample(const ReadOne& readOne) {
    return [readOne](const Profile& profile, std::span<const SampleIndex> samples,
                     std::span<FieldValue> values) {
        for (std::size_t index = 0; index < samples.size(); ++index) {
            values[index] = readOne(profile, samples[index]);
        }
    };
}

class FieldRegistry {
public:
    /// Replaces a field of the same name.
    void add(Field field);

    const std::deque<Field>& all() const { return fields_; }
    const Field* find(std::string_view name) const;

    /// For a name that a user typed. A `trace.`, `mem.`, `dtl.` or `ibs.` name that the trace
    /// lacks gives a field without events or values. Other unknown names throw UsageError.
    Field require(std::string_view name) const;

private:
    std::deque<Field> fields_;
    std::map<std::string, std::size_t, std::less<>> placeByName_;
};

} // namespace perfscope
