// What the track area does with the mouse: clicks, tooltips and the context menu.
#include "ui/models/qt_text.h"
#include "ui/views/timeline/track_area.h"

#include <QClipboard>
#include <QCoreApplication>
#include <QGuiApplication>
#include <QMenu>
#include <QToolTip>

namespace perfscope {

namespace {

QString hitToolTip(const LaneHit& hit) {
    constexpr qsizetype kLongestText = 100;
    const auto shown = [](const QString& text) {
        return (text.size() > kLongestText ? text.left(kLongestText) + u'…' : text).toHtmlEscaped();
    };
    QString html = "<p style='white-space:pre'><b>" + shown(hit.title) + "</b></p><table>";
    for (const DetailRow& row : hit.rows) {
        html += "<tr><td style='white-space:pre'>" + shown(toQString(row.name)) +
                "  </td><td style='white-space:pre'>" + shown(toQString(row.value)) + "</td></tr>";
    }
    return html + "</table>";
}

LaneHit describeTrack(const TrackScene& scene, const PlacedRow& row) {
    const Trace& trace = scene.session().trace();
    LaneHit hit{.title = toQString(trackLabel(trace, row.key))};
    if (row.memberCount > 0) {
        hit.rows.push_back({row.key.kind == TrackKind::Command ? "Processes" : "Threads",
                            formatCount(row.memberCount)});
    }
    if (const bool isThread = row.key.kind == TrackKind::Thread;
        isThread || row.key.kind == TrackKind::Process) {
        const ProcessId process =
            isThread ? trace.tasks.threads[row.key.thread()].process : row.key.process();
        if (isThread) {
            hit.rows.push_back({"Process", trace.tasks.label(process)});
        }
        if (const std::optional<ProcessId> parent = trace.tasks.processes[process].parent) {
            hit.rows.push_back({"Started by", trace.tasks.label(*parent)});
        }
    }
    if (!row.key.canHaveSamples()) {
        return hit;
    }
    const std::span<const SampleIndex> samples = scene.samplesOf(row.key);
    hit.rows.push_back({"Whole trace", formatCount(samples.size(), "sample")});
    if (const std::optional<TimeRange> range = scene.session().selection().range) {
        hit.rows.push_back(
            {"Selected range",
             formatCount(samplesWithin(trace.samples, samples, *range).size(), "sample")});
    }
    return hit;
}

} // namespace

QString TrackArea::toolTipAt(QPoint point) const {
    const std::optional<Pointed> pointed = pointedAt(point);
    if (!pointed || scene_.rows()[pointed->row].isSection) {
        return {};
    }
    const PlacedRow& row = scene_.rows()[pointed->row];
    if (geometryOfTracks().pinRect(pointed->row).contains(point)) {
        return scene_.isPinned(row.key) ? "Unpin (P)" : "Pin to the top (P)";
    }
    if (point.x() < gestures_.left()) {
        return hitToolTip(describeTrack(scene_, row));
    }
    return pointed->hit ? hitToolTip(*pointed->hit) : QString();
}

void TrackArea::mousePressEvent(QMouseEvent* event) {
    gestures_.press(*event);
    const std::optional<std::size_t> row = geometryOfTracks().rowAt(event->pos().y());
    if (row && !gestures_.isDragging()) {
        current_ = scene_.rows()[*row];
        update();
        if (event->button() == Qt::LeftButton && event->pos().x() < gestures_.left()) {
            clickHeader(event->pos());
        }
    }
}

void TrackArea::mouseMoveEvent(QMouseEvent* event) {
    pointer_ = event->pos();
    scrollBar_.setValue(scrollBar_.value() - gestures_.move(*event));
    if (QToolTip::isVisible()) {
        QToolTip::showText(event->globalPosition().toPoint(),
                           gestures_.isDragging() ? QString() : toolTipAt(*pointer_), this);
    }
    update();
}

void TrackArea::mouseReleaseEvent(QMouseEvent* event) {
    if (gestures_.release()) {
        clickLane(event->pos());
    }
}

void TrackArea::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::optional<Pointed> pointed = pointedAt(event->pos());
    if (event->button() == Qt::LeftButton && pointed && pointed->hit && pointed->hit->range) {
        session_.setRange(pointed->hit->range);
    } else {
        mousePressEvent(event);
    }
}

void TrackArea::clickHeader(QPoint point) {
    const TrackGeometry geometry = geometryOfTracks();
    const std::size_t index = *geometry.rowAt(point.y());
    const PlacedRow row = scene_.rows()[index];
    if (!row.isSection && geometry.pinRect(index).contains(point)) {
        scene_.togglePin(row.key);
    } else {
        scene_.toggle(row);
    }
}

void TrackArea::clickLane(QPoint point) {
    const std::optional<Pointed> pointed = pointedAt(point);
    if (pointed && scene_.rows()[pointed->row].isSection) {
        clickHeader(point);
        return;
    }
    if (!pointed || !pointed->hit) {
        session_.setMoment(std::nullopt);
        session_.setRange(std::nullopt);
        return;
    }
    const LaneHit& hit = *pointed->hit;
    if (hit.sample) {
        // The user is looking at it: nothing should scroll or pan from under the pointer.
        const TimeRange window = viewport_.window();
        const int scroll = scrollBar_.value();
        session_.setCurrentSample(hit.sample);
        viewport_.setWindow(window);
        scrollBar_.setValue(scroll);
    }
    if (hit.action) {
        hit.action(session_);
        scene_.repaint();
    } else if (!hit.sample && hit.range) {
        session_.setRange(hit.range);
    }
}

void TrackArea::wheelEvent(QWheelEvent* event) {
    if (!gestures_.wheel(*event, false)) {
        QCoreApplication::sendEvent(&scrollBar_, event);
    }
    event->accept();
}

void TrackArea::fillMenu(QMenu& menu, QPoint point) {
    const std::optional<std::size_t> index = geometryOfTracks().rowAt(point.y());
    if (index && !scene_.rows()[*index].isSection) {
        const PlacedRow row = scene_.rows()[*index];
        const std::string filter = trackFilter(session_.trace(), row.key);
        const QString name = plainMenuText(toQString(trackLabel(session_.trace(), row.key)));
        menu.addAction("&Filter to " + name, this, [this, filter] { session_.addFilter(filter); })
            ->setEnabled(!filter.empty());
        menu.addAction("Filter &out " + name, this,
                       [this, filter] { session_.addFilter("!(" + filter + ")"); })
            ->setEnabled(!filter.empty());
        menu.addAction(scene_.isPinned(row.key) ? "Un&pin\tP" : "&Pin to the top\tP", this,
                       [this, row] { scene_.togglePin(row.key); });
        if (row.canExpand) {
            menu.addAction(row.isExpanded ? "Collaps&e\tEnter" : "&Expand\tEnter", this,
                           [this, row] { scene_.toggle(row); });
        }
        menu.addSeparator();
    }
    menu.addAction("Select the &visible part\tCtrl+A", this,
                   [this] { session_.setRange(viewport_.window()); });
    if (const std::optional<TimeRange> range = session_.selection().range) {
        menu.addAction("&Zoom to the selection\tF", this, [this] { viewport_.fitSelection(); });
        menu.addAction("Use the selection as the &baseline", this,
                       [this, range] { session_.setBaselineRange(*range); });
        menu.addAction("&Copy the selection for --time", this, [range] {
            QGuiApplication::clipboard()->setText(toQString(formatTimeRange(*range)));
        });
        menu.addAction("C&lear the selection\tEsc", this,
                       [this] { session_.setRange(std::nullopt); });
    }
    menu.addAction("Show the &whole trace\t0", this, [this] { viewport_.showAll(); });
}

void TrackArea::contextMenuEvent(QContextMenuEvent* event) {
    QPoint point = event->pos();
    if (const auto row = currentRow(); row && event->reason() == QContextMenuEvent::Keyboard) {
        point = geometryOfTracks().pinRect(*row).center();
    }
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    fillMenu(*menu, point);
    menu->popup(mapToGlobal(point));
}

} // namespace perfscope
