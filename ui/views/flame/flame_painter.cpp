#include "ui/views/flame/flame_painter.h"

#include "core/query/colors/palette.h"
#include "ui/models/qt_text.h"
#include "ui/views/common/theme.h"

#include <QBrush>
#include <QFont>
#include <QFontMetrics>
#include <Qt>

#include <algorithm>
#include <cmath>

namespace perfscope {
namespace {

constexpr int kCaptionPadding = 3;
constexpr int kNarrowestCaptioned = 26;
constexpr int kNarrowestWithSeam = 3;
constexpr int kUnderlineHeight = 3;
constexpr double kFadeOfUnmatched = 0.65;
constexpr double kFadeOfAncestors = 0.5;
constexpr double kFadeOfInlined = 0.35;

/// A shade of the colour of a kind of cost, which tells neighbours apart.
QColor colorOfKind(CostKind kind, Label label = {}) {
    constexpr std::size_t kShades = 5;
    constexpr double kShadeStep = 0.07;
    return mixColors(theme().category(kCategoryOfCostKind[indexOf(kind)]), Qt::white,
                     kShadeStep * static_cast<double>(indexOf(label) % kShades + 1));
}

class BoxPainter {
public:
    BoxPainter(QPainter& painter, const FlameModel& model, const FlameGeometry& geometry)
        : painter_(painter),
          model_(model),
          graph_(*model.graph()),
          geometry_(geometry),
          theme_(theme()),
          metrics_(painter.fontMetrics()),
          kinds_(graph_.costs().baseline() == nullptr ? graph_.kinds() : std::vector<CostKind>()) {}

    void paint(const FlameBox& box) {
        const QRect whole = geometry_.rectOf(box);
        if (whole.isEmpty()) {
            return;
        }
        const QRect rect = whole.adjusted(0, 0, whole.width() >= kNarrowestWithSeam ? -1 : 0, -1);
        const QColor color = emphasized(box, colorOf(box));
        painter_.fillRect(rect, color);
        std::uint64_t reached = 0;
        for (const CostKind kind : kinds_) {
            const int left = qRound(rect.width() * fractionOf(reached, box.total.current));
            painter_.fillRect(rect.adjusted(left, 0, 0, 0),
                              emphasized(box, colorOfKind(kind, box.label)));
            reached += box.total.of(kind);
        }
        if (!box.isRoot()) {
            mark(box, rect);
        }
        if (rect.width() >= kNarrowestCaptioned) {
            paintCaption(box, rect, textColorOn(color));
        }
    }

    /// A low strip, so that cost in many tiny callees is not taken for the function's own.
    void paintNarrowChildren(const FlameBox& box) {
        QRect rect = geometry_.rectOf(box.depth + 1, box.narrowLeft, box.narrowWidth);
        const int height = geometry_.rowHeight / 3;
        rect.moveTop(geometry_.rootIsOnTop ? rect.top() : rect.bottom() - height);
        rect.setHeight(height);
        if (!rect.isEmpty()) {
            painter_.fillRect(rect, theme_.neutral);
        }
    }

private:
    QColor colorOf(const FlameBox& box) const {
        const CallLabels& labels = graph_.labels();
        if (graph_.costs().baseline() != nullptr) {
            return theme_.diverging(graph_.changeOf(box, model_.compareBy()).strength());
        }
        if (!kinds_.empty()) {
            return colorOfKind(kinds_.front(), box.label);
        }
        if (box.isRoot() || labels.function(box.label) == nullptr) {
            return theme_.grid;
        }
        const Function& function = *labels.function(box.label);
        const QColor color = theme_.ofFunction(labels.traceOf(box.label), function);
        return function.inlined ? mixColors(color, theme_.background, kFadeOfInlined) : color;
    }

    QColor emphasized(const FlameBox& box, const QColor& color) const {
        if (const FlameModel::Matches* matches = model_.matches()) {
            return !box.isRoot() && matches->labels[box.label] != 0
                       ? theme_.match
                       : mixColors(color, theme_.background, kFadeOfUnmatched);
        }
        return box.depth < graph_.zoomed().depth
                   ? mixColors(color, theme_.background, kFadeOfAncestors)
                   : color;
    }

    void mark(const FlameBox& box, const QRect& rect) {
        if (box.label == kCutShortLabel) {
            painter_.fillRect(rect, QBrush(theme_.warning, Qt::BDiagPattern));
        }
        const std::optional<FunctionKey>& current = model_.session().currentFunction();
        if (current && isFunction(graph_.labels(), box.label, *current)) {
            painter_.fillRect(rect.adjusted(0, rect.height() - kUnderlineHeight, 0, 0),
                              theme_.text);
        }
    }

    void paintCaption(const FlameBox& box, const QRect& rect, const QColor& ink) {
        constexpr int kNarrowestLetter = 3;
        const bool isInlined = !box.isRoot() && graph_.labels().isInlined(box.label);
        if (QFont font = painter_.font(); font.italic() != isInlined) {
            font.setItalic(isInlined);
            painter_.setFont(font);
        }
        const int room = rect.width() - 2 * kCaptionPadding;
        // Unnamed functions differ only in their offset.
        const Function* function = box.isRoot() ? nullptr : graph_.labels().function(box.label);
        const bool keepsEnd = function != nullptr && function->name.empty() && function->size != 0;
        const QString caption =
            toQString(graph_.caption(box)).left(keepsEnd ? -1 : room / kNarrowestLetter + 1);
        painter_.setPen(ink);
        painter_.drawText(
            rect.left() + kCaptionPadding,
            rect.top() + (rect.height() + metrics_.ascent() - metrics_.descent()) / 2,
            metrics_.elidedText(caption, keepsEnd ? Qt::ElideLeft : Qt::ElideRight, room));
    }

    QPainter& painter_;
    const FlameModel& model_;
    const FlameGraph& graph_;
    const FlameGeometry& geometry_;
    const Theme& theme_;
    QFontMetrics metrics_;
    /// Where there are any, each box is divided among them from left to right.
    std::vector<CostKind> kinds_;
};

} // namespace

int FlameGeometry::topOf(std::size_t depth) const {
    const int fromRoot = static_cast<int>(depth) * rowHeight - scrolled;
    return rootIsOnTop ? fromRoot : size.height() - fromRoot - rowHeight;
}

std::size_t FlameGeometry::depthAt(int y) const {
    return std::max(0, (rootIsOnTop ? y : size.height() - 1 - y) + scrolled) / rowHeight;
}

QRect FlameGeometry::rectOf(std::size_t depth, double left, double width) const {
    const int begin = qRound(left * size.width());
    return {begin, topOf(depth), qRound((left + width) * size.width()) - begin, rowHeight};
}

void paintFlameGraph(QPainter& painter, const FlameModel& model, const FlameGeometry& geometry) {
    BoxPainter boxPainter(painter, model, geometry);
    const auto [first, last] =
        std::minmax({geometry.depthAt(0), geometry.depthAt(geometry.size.height() - 1)});
    for (std::size_t depth = std::max<std::size_t>(first, 1) - 1; depth <= last; ++depth) {
        for (const FlameBox& box : model.graph()->row(depth)) {
            boxPainter.paint(box);
            boxPainter.paintNarrowChildren(box);
        }
    }
}

std::vector<ColorKeyEntry> flameColorKey(const FlameGraph& graph) {
    constexpr double kTwofold = 0.5;
    if (graph.costs().baseline() != nullptr) {
        return {{theme().diverging(-1), QObject::tr("vanished")},
                {theme().diverging(-kTwofold), QObject::tr("halved")},
                {theme().diverging(0), QObject::tr("same")},
                {theme().diverging(kTwofold), QObject::tr("doubled")},
                {theme().diverging(1), QObject::tr("new")}};
    }
    std::vector<ColorKeyEntry> entries;
    for (const CostKind kind : graph.kinds()) {
        entries.push_back({colorOfKind(kind), toQString(graph.titleOf(kind))});
    }
    return entries;
}

} // namespace perfscope
