// The things that flame graphs and trees show as one: the functions of a profile, those of its
// baseline matched to them by name, and two markers.
#pragma once

#include "core/query/scope.h"
#include "core/store/trace.h"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfscope {

enum class Label : std::uint32_t {};

/// Stands in for the outer frames of a stack that was cut short.
inline constexpr Label kCutShortLabel{0};
/// The only frame of a sample that has none.
inline constexpr Label kNoStackLabel{1};

constexpr bool isMarker(Label label) {
    return label == kCutShortLabel || label == kNoStackLabel;
}

/// Which of two compared profiles.
enum class Side : std::uint8_t { Current, Baseline };

/// Whether each label belongs.
using LabelSet = IdVector<Label, std::uint8_t>;

class CallLabels {
public:
    /// `baseline` is another trace, if one is compared with.
    CallLabels(const Profile& profile, const std::optional<Profile>& baseline,
               const std::stop_token& stop);

    std::size_t size() const { return sources_.size(); }
    const Profile& profile(Side side = Side::Current) const { return profiles_[indexOf(side)]; }
    bool hasOtherTrace() const { return profile(Side::Baseline).trace != profile().trace; }
    /// Whether a Label means the same as in any others of these two namings.
    bool areOf(const Profile& current, const Profile& baseline) const {
        return profile().names == current.names && profile(Side::Baseline).names == baseline.names;
    }
    Label labelOf(Side side, FunctionId function) const {
        return labelOf_[hasOtherTrace() ? indexOf(side) : 0][function];
    }

    /// As functionLabel gives it, for a function.
    std::string name(Label label) const;
    /// Short enough for a view, and marked when inlined.
    std::string caption(Label label) const;
    /// Null for a marker. It belongs to `traceOf(label)`.
    const Function* function(Label label) const;
    const Trace& traceOf(Label label) const { return *profile(sources_[label].side).trace; }
    /// Null for a marker, and outside every mapping.
    const Binary* binary(Label label) const;
    /// Empty where `binary` is null.
    std::string_view binaryPath(Label label) const;
    bool isInlined(Label label) const;
    /// Whether `text` is its name, or one that it shares with its namesakes.
    bool isCalled(Label label, std::string_view text) const;
    /// What tells a function from its namesakes in other binaries: "libc.so.6", or "pid 71" for
    /// generated code. And the filter for that.
    std::string binaryTag(Label label) const;
    std::string binaryFilter(Label label) const;

    /// The labels for which `test` holds. It is called from several threads.
    LabelSet where(const std::function<bool(Label)>& test) const;
    /// Those whose name holds one of the `|`-separated parts of `text`, in either case.
    LabelSet matching(std::string_view text) const;

private:
    struct Source {
        FunctionId function{};
        Side side = Side::Current;
        /// Stands for all the unnamed code of its binary.
        bool isWholeBinary = false;
        /// Stands for the functions with its signature, since either trace has namesakes of it.
        bool isBySignature = false;
    };

    void numberFunctions();
    void matchByName(const std::stop_token& stop);

    std::array<Profile, 2> profiles_;
    std::array<IdVector<FunctionId, Label>, 2> labelOf_;
    IdVector<Label, Source> sources_;
};

/// What CallLabels::caption gives for a function.
std::string functionCaption(const Trace& trace, const Function& function);

} // namespace perfscope
