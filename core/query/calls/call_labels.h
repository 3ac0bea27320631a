// The things that flame graphs and trees show as one: the functions of a profile, those of its
// baseline matched to them by name, the groups at their roots, and some markers.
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

/// With StackShape::onlyScripts, the only frame of a stack that has no function of a script.
inline constexpr Label kNativeLabel{2};
/// Under a stack that is in no group.
inline constexpr Label kNoRoot{UINT32_MAX};

/// Which of two compared profiles.
enum class Side : std::uint8_t { Current, Baseline };

/// Whether each label belongs.
using LabelSet = IdVector<Label, std::uint8_t>;

class CallLabels {
public:
    /// `baseline` is another trace, if one is compared with.
    CallLabels(const Profile& profile, const std::optional<Profile>& baseline,
               const std::stop_token& stop, const StackShape& shape = {});

    std::size_t size() const { return sources_.size(); }
    const Profile& profile(Side side = Side::Current) const { return profiles_[indexOf(side)]; }
    bool hasOtherTrace() const { return profile(Side::Baseline).trace != profile().trace; }
    /// Whether a Label means the same in both.
    bool numbersLike(const CallLabels& other) const {
        return areOf(other.profile(), other.profile(Side::Baseline)) && group_ == other.group_ &&
               size() == other.size();
    }
    bool areOf(const Profile& current, const Profile& baseline) const {
        return profile().names == current.names && profile(Side::Baseline).names == baseline.names;
    }
    Label labelOf(Side side, FunctionId function) const {
        return labelOf_[hasOtherTrace() ? indexOf(side) : 0][function];
    }

    Label rootOf(Side side, TaskId task) const {
        const IdVector<TaskId, Label>& roots = rootOf_[hasOtherTrace() ? indexOf(side) : 0];
        return indexOf(task) < roots.size() ? roots[task] : unknownRoot_;
    }

    /// As functionLabel gives it, for a function.
    std::string name(Label label) const;
    /// The same, as views have it.
    std::string shownName(Label label) const;
    /// Short enough for a view, and marked when inlined.
    std::string caption(Label label) const;
    bool isGroup(Label label) const { return !groupFilter(label).empty(); }
    /// The filter that keeps the samples of a group; empty for any other label.
    std::string groupFilter(Label label) const;
    /// Null for a marker or a group. It belongs to `traceOf(label)`.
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
        std::optional<FunctionId> function;
        Side side = Side::Current;
        /// Stands for all the unnamed code of its binary.
        bool isWholeBinary = false;
        /// Stands for the functions with its signature, since either trace has namesakes of it.
        bool isBySignature = false;
        /// For a label with a name of its own: its place in `texts_`.
        std::optional<std::uint32_t> text;
    };
    struct OwnText {
        std::string name;
        std::string filter;
    };

    void numberFunctions();
    void matchByName(const std::stop_token& stop);
    void keepOnlyScripts();
    void addGroups();
    Label addNamed(OwnText text, Source source);

    std::array<Profile, 2> profiles_;
    std::array<IdVector<FunctionId, Label>, 2> labelOf_;
    IdVector<Label, Source> sources_;
    std::vector<OwnText> texts_;
    RootGroup group_;
    std::array<IdVector<TaskId, Label>, 2> rootOf_;
    Label unknownRoot_ = kNoRoot;
};

/// What CallLabels::caption gives for a function.
std::string functionCaption(const Trace& trace, const Function& function);

} // namespace perfscope
