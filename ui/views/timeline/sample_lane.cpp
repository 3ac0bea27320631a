#include "ui/views/timeline/sample_lane.h"

#include "core/base/units.h"
#include "core/query/timeline/ruler.h"
#include "core/query/timeline/track_list.h"
#include "ui/models/qt_text.h"
#include "ui/views/common/theme.h"
#include "ui/views/timeline/lane_canvas.h"

#include <algorithm>
#include <cmath>

namespace perfscope {

namespace {

constexpr int kSampleLaneHeight = 20;
/// Density is measured over this many columns.
constexpr std::size_t kDensitySpan = 16;
/// At this many samples a column and below, each is a mark of its own.
constexpr double kDensestMarks = 0.25;
constexpr int kMarkWidth = 3;
constexpr int kLowestBar = 2;
constexpr int kPointerReach = 3;
constexpr int kNarrowestMarkLabel = 70;
constexpr double kFadeBehindHighlight = 0.55;

/// A bar reaches to where the next sample is due, so that steady sampling shows no stripes.
int reachOfBars(double density) {
    return static_cast<int>(std::ceil(1 / density + kDensestMarks));
}

bool isIdleThread(const Trace& trace, ThreadId thread) {
    return trace.tasks.threads[thread].tid == 0;
}

/// CPUs share one scale, and so do threads. A track that sums several of them has its own.
TrackKey scaleOf(const Trace& trace, TrackKey track) {
    const bool isSum =
        track.isSum() || (track.kind == TrackKind::Thread && isIdleThread(trace, track.thread()));
    return isSum ? track : TrackKey{track.kind, UINT32_MAX};
}

/// The colours of one layer's samples.
class SampleColors {
public:
    SampleColors(const Trace& trace, TrackKey track, double fade, bool isByEvent)
        : trace_(trace), isByEvent_(isByEvent) {
        const Theme& colors = theme();
        const auto faded = [&](const QColor& color) {
            return mixColors(color, colors.background, fade).rgb();
        };
        for (std::size_t index = 0; index < ofThreads_.size(); ++index) {
            ofThreads_[index] = faded(colors.ofThread(static_cast<ThreadId>(index)));
        }
        neutral_ = faded(colors.neutral);
        if (track.kind == TrackKind::Thread) {
            uniform_ = ofThread(track.thread());
        } else if (track.kind != TrackKind::Cpu) {
            uniform_ = faded(summaryColor());
        }
    }
    SampleColors(const Trace& trace, const QColor& uniform)
        : trace_(trace), uniform_(uniform.rgb()) {}

    /// In a loop of its own, where the processor can overlap the cache misses.
    std::vector<QRgb> of(const SampleColumns& columns) const {
        std::vector<QRgb> colors(columns.size(), uniform_.value_or(neutral_));
        if (isByEvent_) {
            std::ranges::transform(
                columns.middleValues(trace_.samples.event, EventId{}), colors.begin(),
                [this](EventId event) {
                    return ofThreads_[indexOf(trace_.wholeOf(event)) % ofThreads_.size()];
                });
        }
        if (uniform_ || isByEvent_) {
            return colors;
        }
        const std::vector<TaskId> tasks = columns.middleValues(trace_.samples.task, kNoTask);
        for (std::size_t column = 0; column < tasks.size(); ++column) {
            if (tasks[column] != kNoTask) {
                colors[column] = ofThread(trace_.tasks.tasks[tasks[column]].thread);
            }
        }
        return colors;
    }

private:
    QRgb ofThread(ThreadId thread) const {
        return isIdleThread(trace_, thread) ? neutral_
                                            : ofThreads_[indexOf(thread) % ofThreads_.size()];
    }

    const Trace& trace_;
    bool isByEvent_ = false;
    std::array<QRgb, Theme::kCategoryCount> ofThreads_{};
    QRgb neutral_ = 0;
    std::optional<QRgb> uniform_;
};

bool showsSeveralEvents(const Session& session) {
    return !session.selection().event &&
           std::ranges::count_if(session.trace().events, [](const Event& event) {
               return event.sampleCount > 0 && !event.whole;
           }) > 1;
}

std::string leafLabel(const Profile& profile, SampleIndex sample) {
    const std::optional<FrameId> frame = profile.trace->leafFrame(sample);
    const Names& names = *profile.names;
    return frame ? shownName(*profile.trace, names.functions[names.functionOf[*frame]]) : "";
}

/// Names the function of each mark that has room after it.
void labelMarks(const LaneContext& lane, const SampleColumns& all, const SampleColumns& shown,
                LaneCanvas& canvas) {
    const QRgb ink = theme().mutedText.rgb();
    int next = canvas.width();
    for (int column = canvas.width() - 1; column >= 0; --column) {
        if (shown.count(column) == 1 && next - column >= kNarrowestMarkLabel) {
            const int left = column + kMarkWidth + 1;
            canvas.label({left, 0, next - left - kMarkWidth, canvas.height()},
                         toQString(leafLabel(lane.profile, shown.middle(column))), ink);
        }
        next = all.count(column) > 0 ? column : next;
    }
}

LaneHit describeSampleHit(const LaneContext& lane, SampleIndex sample) {
    const Trace& trace = *lane.profile.trace;
    const SampleTable& table = trace.samples;
    const Event& event = trace.eventOf(sample);
    LaneHit hit{.title = toQString(event.name),
                .sample = sample,
                .range = TimeRange{table.time[sample], table.time[sample] + 1}};
    if (std::string function = leafLabel(lane.profile, sample); !function.empty()) {
        hit.rows.push_back({"Function", std::move(function)});
    }
    if (table.task[sample] != kNoTask) {
        hit.rows.push_back(
            {"Thread", trace.tasks.label(trace.tasks.tasks[table.task[sample]].thread)});
    }
    if (table.cpu[sample] != kNoCpu) {
        hit.rows.push_back({"CPU", std::to_string(table.cpu[sample])});
    }
    hit.rows.push_back({trace.hasTime ? "Time" : "Position",
                        TimeAxis{trace.span.begin, trace.hasTime}.position(table.time[sample], 1)});
    hit.rows.push_back({"Period", formatQuantity(trace.period(sample), event.periodUnit)});
    return hit;
}

QString gapTitle(GapKind kind) {
    return kind == GapKind::Lost ? "Lost records" : "Throttled";
}

const char* gapMeaning(GapKind kind) {
    return kind == GapKind::Lost
               ? "The ring buffer was full, so samples are missing. A larger -m loses fewer."
               : "The kernel stopped sampling because it took too long. Lower the frequency.";
}

} // namespace

QColor gapColor(GapKind kind) {
    return kind == GapKind::Lost ? theme().bad : theme().warning;
}

QColor summaryColor() {
    constexpr double kGreyness = 0.55;
    return mixColors(theme().accent, theme().neutral, kGreyness);
}

QColor filteredOutColor() {
    return theme().grid;
}

int SampleLane::height(TrackKey track) const {
    return track.canHaveSamples() ? kSampleLaneHeight : 0;
}

SampleLane::Prepared SampleLane::count(TrackKey track, std::span<const SampleIndex> edges) const {
    const TimelineModel::Indexes& indexes = *model_.indexes();
    Prepared prepared;
    const auto add = [&](Layer::Role role, const TrackIndex& index) {
        prepared.layers.push_back({role, SampleColumns(index.samplesOf(track), edges)});
    };
    if (indexes.isFiltered()) {
        add(Layer::Role::FilteredOut, *indexes.ofEvent);
    }
    add(Layer::Role::Matches, *indexes.matches);
    if (highlight_.index() != nullptr) {
        add(Layer::Role::Highlight, *highlight_.index());
    }
    return prepared;
}

void SampleLane::prepare(std::span<const TrackKey> tracks, std::span<const Nanoseconds> edges) {
    const Trace& trace = model_.session().trace();
    const std::vector<SampleIndex> firstSamples = sampleEdges(trace.samples, edges);
    prepared_.clear();
    std::map<TrackKey, double> densities;
    for (const TrackKey track : tracks) {
        const Prepared& prepared = prepared_[track] = count(track, firstSamples);
        double& density = densities[scaleOf(trace, track)];
        const std::size_t peak = prepared.layers.front().columns.peak(kDensitySpan);
        density = std::max(density, static_cast<double>(peak) / kDensitySpan);
    }
    std::map<TrackKey, float> fullRates;
    for (auto& [track, prepared] : prepared_) {
        prepared.density = densities[scaleOf(trace, track)];
        float& fullRate = fullRates[scaleOf(trace, track)];
        for (Layer& layer : prepared.layers) {
            if (!layer.columns.empty() && prepared.density > kDensestMarks) {
                layer.rates = layer.columns.burstRates(smoothingRadius(prepared.density),
                                                       reachOfBars(prepared.density));
                // A subset is denser within its bursts than it is overall, but never denser than
                // its set.
                std::ranges::transform(layer.rates, prepared.layers.front().rates,
                                       layer.rates.begin(), std::ranges::min);
                fullRate = std::max(fullRate, std::ranges::max(layer.rates));
            }
        }
    }
    for (auto& [track, prepared] : prepared_) {
        prepared.fullRate = fullRates[scaleOf(trace, track)];
    }
}

void SampleLane::paintLayer(const LaneContext& lane, const Prepared& track, const Layer& layer,
                            LaneCanvas& canvas) const {
    const Trace& trace = *lane.profile.trace;
    const double fade = highlight_.index() != nullptr ? kFadeBehindHighlight : 0;
    const std::vector<QRgb> colors =
        (layer.role == Layer::Role::Matches
             ? SampleColors(trace, lane.track, fade, showsSeveralEvents(lane.session))
             : SampleColors(trace, layer.role == Layer::Role::Highlight ? theme().match
                                                                        : filteredOutColor()))
            .of(layer.columns);
    const int width = canvas.width();
    const int height = canvas.height();
    const int reach = reachOfBars(track.density);
    for (int column = 0; column < width; ++column) {
        if (layer.columns.count(column) == 0) {
            continue;
        }
        if (layer.rates.empty()) {
            canvas.fill(column - kMarkWidth / 2, kLowestBar, kMarkWidth, height - kLowestBar,
                        colors[column]);
            continue;
        }
        int end = column + 1;
        while (end < std::min(column + reach, width) && layer.columns.count(end) == 0) {
            ++end;
        }
        const int bar = std::max(qRound(layer.rates[column] / track.fullRate * height), kLowestBar);
        canvas.fill(column, height - bar, end - column, bar, colors[column]);
    }
}

void SampleLane::paint(const LaneContext& lane, LaneCanvas& canvas) const {
    const Prepared& track = prepared_.at(lane.track);
    for (const Layer& layer : track.layers) {
        if (layer.columns.empty()) {
            continue;
        }
        paintLayer(lane, track, layer, canvas);
        if (layer.role == Layer::Role::Matches && layer.rates.empty()) {
            labelMarks(lane, track.layers.front().columns, layer.columns, canvas);
        }
    }
    for (const GapKind kind : kGapKinds) {
        const QRgb color = gapColor(kind).rgb();
        for (const auto& [first, last] :
             gapColumns(model_.indexes()->gaps->of(lane.track, kind), canvas.edges())) {
            canvas.hatch({first, 0, last - first, canvas.height()}, color);
            canvas.fill(first, 0, last - first, kLowestBar, color);
        }
    }
}

std::optional<LaneHit> SampleLane::hitGap(const LaneContext& lane, TimeRange range) const {
    const Trace& trace = *lane.profile.trace;
    for (const GapKind kind : {GapKind::Lost, GapKind::Throttled}) {
        const std::span<const Gap> gaps =
            gapsWithin(model_.indexes()->gaps->of(lane.track, kind), range);
        if (gaps.empty()) {
            continue;
        }
        const Gap& gap = gaps.front();
        LaneHit hit{.title = gapTitle(kind), .range = gap.range};
        if (gap.lostRecords > 0) {
            hit.rows.push_back({"Lost", formatCount(gap.lostRecords, "record")});
        }
        if (trace.hasTime) {
            hit.rows.push_back({"Length", formatDuration(gap.range.duration())});
        }
        hit.rows.push_back({"Cause", gapMeaning(kind)});
        return hit;
    }
    return std::nullopt;
}

std::optional<LaneHit> SampleLane::hit(const LaneContext& lane, QPoint point) const {
    const Trace& trace = *lane.profile.trace;
    const TimeRange column = lane.scale.around(point.x(), 0);
    const TimeRange near = lane.scale.around(point.x(), kPointerReach);
    const std::span<const SampleIndex> under = samplesWithin(trace.samples, lane.samples, column);
    if (under.empty() || point.y() < kLowestBar + kPointerReach) {
        if (std::optional<LaneHit> gap = hitGap(lane, column)) {
            return gap;
        }
    }
    if (under.size() <= 1) {
        const std::optional<SampleIndex> sample =
            nearestSample(trace.samples, lane.samples, near, column.begin);
        return sample ? describeSampleHit(lane, *sample) : hitGap(lane, near);
    }
    // The sample that gave the column its colour stands for it.
    LaneHit hit = describeSampleHit(lane, under[under.size() / 2]);
    hit.rows.insert(hit.rows.begin(), {"One of them", trace.eventOf(*hit.sample).name});
    hit.title = toQString(formatCount(under.size(), "sample") +
                          (trace.hasTime ? " in " + formatDuration(column.duration()) : ""));
    hit.range = column;
    return hit;
}

std::vector<LegendEntry> SampleLane::legend() const {
    std::vector<LegendEntry> entries;
    if (const std::optional<FunctionKey>& function = model_.session().currentFunction()) {
        entries.push_back({toQString(function->label), theme().match, Qt::SolidPattern,
                           "Samples with the current function on their stack"});
    }
    if (model_.indexes() == nullptr) {
        return entries;
    }
    if (const Session& session = model_.session(); showsSeveralEvents(session)) {
        const std::vector<EventId> events = sampledEvents(session.trace());
        for (const EventId event :
             std::span(events).first(std::min(events.size(), Theme::kCategoryCount))) {
            entries.push_back({toQString(session.trace().events[event].name),
                               theme().category(indexOf(event)), Qt::SolidPattern,
                               "Where samples crowd, a column has the colour of one of them"});
        }
    }
    if (model_.indexes()->isFiltered()) {
        entries.push_back({"filtered out", filteredOutColor(), Qt::SolidPattern,
                           "Samples of the event that do not pass the filter"});
    }
    for (const GapKind kind : kGapKinds) {
        if (!model_.indexes()->gaps->ofAllTracks(kind).empty()) {
            entries.push_back(
                {gapTitle(kind).toLower(), gapColor(kind), Qt::BDiagPattern, gapMeaning(kind)});
        }
    }
    return entries;
}

} // namespace perfscope
