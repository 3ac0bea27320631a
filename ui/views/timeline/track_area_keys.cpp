// What the track area does with the keyboard.
#include "ui/models/qt_text.h"
#include "ui/views/common/menu_command.h"
#include "ui/views/timeline/track_area.h"

#include <algorithm>

namespace perfscope {

namespace {

const Registration<ShortcutHelp> kTimelineShortcuts{
    {.rank = 5,
     .view = "Timeline",
     .entries = {{"Drag", "Select a range, or move one of its ends"},
                 {"Ctrl+wheel, W, S", "Zoom at the pointer"},
                 {"Shift+drag, Shift+wheel, A, D", "Pan"},
                 {"F", "Fit the selection"},
                 {"0", "Show the whole trace"},
                 {"Ctrl+A", "Select the visible part"},
                 {"[ and ]", "Begin or end the selection at the current sample"},
                 {"Esc", "Clear the selection"},
                 {"Up, Down, Home, End", "Go to another track"},
                 {"Left, Right", "Go to the track's previous or next sample"},
                 {"Enter", "Open a group, or expand a track"},
                 {"P", "Pin the track to the top"},
                 {"T", "Find tracks"}}}};

} // namespace

std::optional<std::size_t> TrackArea::currentRow() const {
    if (!current_) {
        return std::nullopt;
    }
    const std::vector<PlacedRow>& rows = scene_.rows();
    if (!current_->isSection && (current_->isPinned || !scene_.isPinned(current_->key))) {
        return scene_.rowOf(current_->key);
    }
    const auto found = std::ranges::find_if(rows, [this](const PlacedRow& row) {
        return row.key == current_->key && row.isSection == current_->isSection && !row.isPinned;
    });
    return found == rows.end() ? std::nullopt : std::optional<std::size_t>(found - rows.begin());
}

void TrackArea::setCurrentRow(std::size_t row) {
    current_ = scene_.rows()[row];
    scrollBar_.setValue(geometryOfTracks().scrollShowing(row));
    setAccessibleDescription(
        current_->isSection ? QString(current_->key.kind == TrackKind::Cpu ? "CPUs" : "Threads")
                            : toQString(trackLabel(session_.trace(), current_->key)));
    update();
}

void TrackArea::moveCurrentRow(std::ptrdiff_t steps) {
    if (scene_.rows().empty()) {
        return;
    }
    const std::optional<std::size_t> row = currentRow();
    const std::ptrdiff_t from = row ? static_cast<std::ptrdiff_t>(*row) : -1;
    setCurrentRow(std::clamp<std::ptrdiff_t>(from + steps, 0, std::ssize(scene_.rows()) - 1));
}

void TrackArea::stepSideways(bool forward) {
    const PlacedRow row = scene_.rows()[*currentRow()];
    if (row.isGroup()) {
        if (row.isOpen != forward) {
            scene_.toggle(row);
        }
        return;
    }
    const SampleTable& table = session_.trace().samples;
    const std::span<const SampleIndex> samples = scene_.samplesOf(row.key);
    const TimeRange window = viewport_.window();
    // From the current sample if it is in sight, or else from the edge of the window.
    const std::optional<SampleIndex> current = session_.currentSample();
    const SampleIndex edge = current && window.contains(table.time[*current])
                                 ? *current + (forward ? 1 : 0)
                                 : table.lowerBound(forward ? window.begin : window.end);
    const auto next = std::ranges::lower_bound(samples, edge);
    if (next != (forward ? samples.end() : samples.begin())) {
        session_.setCurrentSample(forward ? *next : *(next - 1));
    }
}

bool TrackArea::handleTrackKey(const QKeyEvent& event) {
    const std::ptrdiff_t page = std::ssize(geometryOfTracks().visibleRows());
    const std::ptrdiff_t all = std::ssize(scene_.rows());
    const std::map<int, std::ptrdiff_t> steps{{Qt::Key_Up, -1},        {Qt::Key_Down, 1},
                                              {Qt::Key_PageUp, -page}, {Qt::Key_PageDown, page},
                                              {Qt::Key_Home, -all},    {Qt::Key_End, all}};
    if (const auto step = steps.find(event.key()); step != steps.end()) {
        moveCurrentRow(step->second);
        return true;
    }
    const std::optional<std::size_t> index = currentRow();
    if (!index) {
        return false;
    }
    const PlacedRow row = scene_.rows()[*index];
    switch (event.key()) {
    case Qt::Key_Left:
    case Qt::Key_Right:
        stepSideways(event.key() == Qt::Key_Right);
        return true;
    case Qt::Key_Return:
    case Qt::Key_Enter:
    case Qt::Key_Space:
        scene_.toggle(row);
        return true;
    case Qt::Key_P:
        if (!row.isSection) {
            scene_.togglePin(row.key);
        }
        return true;
    default:
        return false;
    }
}

bool TrackArea::handleTimeKey(const QKeyEvent& event) {
    switch (event.key()) {
    case Qt::Key_F:
        viewport_.fitSelection();
        return true;
    case Qt::Key_0:
        viewport_.showAll();
        return true;
    case Qt::Key_BracketLeft:
    case Qt::Key_BracketRight:
        viewport_.endSelectionAtSample(event.key() == Qt::Key_BracketRight);
        return true;
    case Qt::Key_Escape:
        if (!gestures_.cancel()) {
            session_.setMoment(std::nullopt);
            session_.setRange(std::nullopt);
        }
        return true;
    default:
        return false;
    }
}

void TrackArea::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::SelectAll)) {
        session_.setRange(viewport_.window());
        return;
    }
    const bool isPlain = !event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier);
    if (!isPlain ||
        !(navigator_.press(*event) || handleTimeKey(*event) || handleTrackKey(*event))) {
        QWidget::keyPressEvent(event);
    }
}

void TrackArea::keyReleaseEvent(QKeyEvent* event) {
    if (!navigator_.release(*event)) {
        QWidget::keyReleaseEvent(event);
    }
}

} // namespace perfscope
