// What the window is about: a trace, the one selection that drives every view, and what the user
// last pointed at. Views talk to the session, never to one another.
#pragma once

#include "core/load/loader.h"
#include "core/query/filter.h"
#include "core/query/scope.h"
#include "core/store/details.h"
#include "ui/models/activity.h"
#include "ui/models/trace_source.h"

#include <QFlags>
#include <QObject>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace perfscope {

enum class Change : unsigned {
    /// A trace arrived or was closed. Tabs and the timeline are built anew, so they ignore this.
    Trace = 1U << 0,
    /// The profile has other Names, and with them other FunctionIds.
    Names = 1U << 1,
    Event = 1U << 2,
    Range = 1U << 3,
    /// Also the selected spans. It comes with new names too, when either tests them.
    Filter = 1U << 4,
    Weight = 1U << 5,
    Shape = 1U << 6,
    /// Also how to compare with it.
    Baseline = 1U << 7,
    CurrentSample = 1U << 8,
    CurrentFunction = 1U << 9,
    Moment = 1U << 10,
};
Q_DECLARE_FLAGS(Changes, Change)
Q_DECLARE_OPERATORS_FOR_FLAGS(Changes)

/// What Scope::samples depends on.
inline constexpr Changes kSampleChanges = Change::Event | Change::Range | Change::Filter;
/// What a call tree depends on.
inline constexpr Changes kCostChanges =
    kSampleChanges | Change::Weight | Change::Shape | Change::Names | Change::Baseline;

/// A function in terms that outlive a renaming.
struct FunctionKey {
    /// As functionLabel gives it.
    std::string label;
    /// The binary's recorded path; empty for any, or for none.
    std::string binary;

    bool operator==(const FunctionKey&) const = default;
};
FunctionKey functionKey(const Profile& profile, FunctionId function);

struct OpenRequest {
    std::filesystem::path path;
    LoadOptions options;
    /// Makes the first selection; may throw Error. By default, all of the default event.
    std::function<Selection(const Trace&)> select;
    StackShape shape;
    /// These two take the place of the shape's. Absent leaves them to what suits the trace.
    std::optional<RootGroup> group;
    std::optional<bool> hidesIdle;
    /// The trace is being read again for files that came after its stacks were made.
    bool remakesStacks = false;
    /// The namings that follow NameDepth::None.
    std::vector<NameDepth> depths = {NameDepth::Symbols, NameDepth::Lines};
};

/// For the GUI thread only. It must outlive the views and models that are given it.
class Session : public QObject {
    Q_OBJECT

public:
    Session();
    ~Session() override;

    /// Closes the present trace at once, and loads the other in the background.
    void open(OpenRequest request);
    /// Opens the same path again, with the same selection as far as it still applies.
    void reload(const LoadOptions& options) { reopen(options, false); }
    /// Not for a pipe, which cannot be read twice.
    bool canReload() const;
    void close();
    /// Stops loading and naming. What has arrived stays.
    void cancelLoading();
    /// Names the trace again. It is read again only if its stacks then improve.
    void setSymbolOptions(const SymbolOptions& symbols);

    /// Null when nothing is open or being opened.
    const TraceSource* source() const { return source_.get(); }
    /// Always true for a tab or the timeline, whose life lies within that of one trace.
    bool hasTrace() const { return profile_.trace != nullptr; }
    const Profile& profile() const { return profile_; }
    const Trace& trace() const { return *profile_.trace; }
    /// Empty without a trace. OutputFile wants it.
    std::filesystem::path path() const;
    /// Whether the first names of the trace, or its baseline, are still to come.
    bool awaitsNames() const;
    /// Whether loading and naming go on; NameDepth::Lines comes last.
    bool isLoading() const;

    Scope scope() const;

    const Selection& selection() const { return history_[place_].selection; }
    /// Each of these is one step of the history. A filter with an error is refused with `failed`.
    void setSelection(const Selection& selection);
    void setRange(std::optional<TimeRange> range);
    void setFilter(const std::string& filter);
    void setWithin(const std::string& within);
    /// Narrows the filter: `old && condition`.
    void addFilter(const std::string& condition) { narrow(condition, selection().event); }
    /// The same, and turns to an event, or to all.
    void narrow(const std::string& condition, std::optional<EventId> event);
    const StackShape& shape() const { return history_[place_].shape; }
    /// The one that the trace was opened with on request, which the tree and the timeline start
    /// from.
    RootGroup askedGroup() const { return request_.group.value_or(RootGroup::None); }
    void setShape(const StackShape& shape);
    void addTransform(const StackTransform& transform);

    bool canGoBack() const { return place_ > 0; }
    bool canGoForward() const { return place_ + 1 < history_.size(); }
    void goBack();
    void goForward();

    std::optional<Baseline> baseline() const;
    /// Null unless the baseline is a file.
    const TraceSource* baselineSource() const { return baselineSource_.get(); }
    /// A file or, without a path, the trace itself; a stretch of that; or some spans in it.
    void setBaseline(const std::filesystem::path& path, const std::optional<TimeBounds>& time,
                     const std::string& within = {});
    void openBaseline(const std::filesystem::path& path) { setBaseline(path, {}); }
    void setBaselineRange(TimeRange range) { setBaseline({}, TimeBounds::of(range)); }
    void clearBaseline() { setBaseline({}, {}); }
    CompareBy compareBy() const { return compareBy_; }
    void setCompareBy(CompareBy by);

    /// The inspector shows it, the Samples tab selects it, and the timeline marks it.
    std::optional<SampleIndex> currentSample() const { return currentSample_; }
    void setCurrentSample(std::optional<SampleIndex> sample);
    /// Highlighted in every view, and shown by the Source tab.
    const std::optional<FunctionKey>& currentFunction() const { return currentFunction_; }
    void setCurrentFunction(const std::optional<FunctionKey>& function);
    const std::optional<Moment>& moment() const { return moment_; }
    void setMoment(const std::optional<Moment>& moment);

    /// Asks the timeline to scroll and zoom there.
    void reveal(const Moment& place) { Q_EMIT revealRequested(place); }
    /// By TabType::name.
    void showTab(const std::string& name) { Q_EMIT tabRequested(name); }
    /// Shows these in the inspector, until the next call or the next current sample.
    void inspect(const std::vector<DetailSection>& details) { Q_EMIT inspectRequested(details); }
    void showSource(const FunctionKey& function);
    /// Shows plain text in the banner, for a failure that has no place in a view.
    void reportFailure(const QString& message) { Q_EMIT failed(message); }
    /// Shows plain text in the status bar for a few seconds.
    void announce(const QString& message) { Q_EMIT announced(message); }

    Activity& activity() { return activity_; }
    bool isSettled() const { return activity_.isIdle() && !isLoading(); }

    /// Calls `act` once the names are final and the views show them, if `context` still lives.
    void whenSettled(QObject* context, const std::function<void()>& act);

    /// Calls `react` after any of `changes`, for as long as `context` lives.
    void onChange(Changes changes, const QObject* context, std::function<void()> react) const;

Q_SIGNALS:
    void changed(perfscope::Changes changes);
    /// The trace is still there.
    void aboutToClose();
    /// Loading or naming began, moved on or ended.
    void loadingChanged();
    void failed(const QString& message);
    void announced(const QString& message);
    void revealRequested(const perfscope::Moment& place);
    void tabRequested(const std::string& name);
    void inspectRequested(const std::vector<perfscope::DetailSection>& details);

private:
    struct Step {
        Selection selection;
        StackShape shape;
    };

    void takeProfile();
    void takeFirstProfile();
    void reopen(const LoadOptions& options, bool remakesStacks);
    void remakeOutdatedStacks();
    void push(Step step);
    void announceStep(const Step& previous);
    void renewSamples();

    Activity activity_;
    OpenRequest request_;
    /// Whether `request_.shape` is the one from before a reload.
    bool keepsShape_ = false;
    std::shared_ptr<TraceSource> source_;
    std::shared_ptr<TraceSource> baselineSource_;
    std::optional<TimeBounds> baselineTime_;
    std::string baselineWithin_;
    CompareBy compareBy_ = CompareBy::Share;
    Profile profile_;
    std::vector<Step> history_{1};
    std::size_t place_ = 0;
    std::shared_ptr<SharedSamples> samples_;
    std::optional<SampleIndex> currentSample_;
    std::optional<FunctionKey> currentFunction_;
    std::optional<Moment> moment_;
};

/// Runs the event loop until the session has settled.
void waitUntilSettled(Session& session);

} // namespace perfscope
