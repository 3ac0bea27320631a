#include "ui/views/source/listing_view.h"

#include "ui/views/common/table_tools.h"
#include "ui/views/common/theme.h"

#include <QAbstractItemModel>
#include <QAction>
#include <QFont>
#include <QFontDatabase>
#include <QFontMetrics>
#include <QHeaderView>
#include <QItemSelectionModel>
#include <QKeyEvent>
#include <QPainter>
#include <QPalette>
#include <QScopedValueRollback>
#include <QScrollBar>

#include <algorithm>

namespace perfscope {
namespace {

QFont codeFont(const QFont& base) {
    constexpr double kCodeScale = 0.92;
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(base.pointSizeF() * kCodeScale);
    return font;
}

class ListingDelegate : public BarDelegate {
public:
    using BarDelegate::BarDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        if (index.data(kLinkedRole).toBool()) {
            painter->fillRect(option.rect, theme().selection);
        }
        BarDelegate::paint(painter, option, index);
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        BarDelegate::initStyleOption(option, index);
        if (index.column() >= ListingModel::kPlaceColumn) {
            option->font = codeFont(option->font);
        }
        if (index.column() == ListingModel::kPlaceColumn || index.data(kContextRole).toBool()) {
            option->palette.setColor(QPalette::Text, theme().mutedText);
        }
    }
};

} // namespace

ListingView::ListingView(Session& session, ListingModel& listing, const QString& name,
                         QWidget* parent)
    : QTableView(parent), listing_(listing) {
    setObjectName(name);
    setAccessibleName(name);
    setModel(&listing);
    applyTableStyle(*this);
    setAlternatingRowColors(false);
    setItemDelegate(new ListingDelegate(this));
    verticalHeader()->setMinimumSectionSize(0);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 2);
    addTableActions(*this, session);

    auto* showSamples = new QAction("Show &Samples", this);
    addAction(showSamples);
    const auto condition = [this] {
        return currentIndex().isValid() ? listing_.at(currentIndex().row()).filter : "";
    };
    connect(selectionModel(), &QItemSelectionModel::currentChanged, showSamples,
            [showSamples, condition] { showSamples->setEnabled(!condition().empty()); });
    connect(showSamples, &QAction::triggered, this, [&session, condition] {
        if (const std::string chosen = condition(); !chosen.empty()) {
            session.addFilter(chosen);
            session.showTab("samples");
        }
    });
    connect(&listing, &QAbstractItemModel::modelReset, this, &ListingView::fitColumns);
}

void ListingView::pointAt(int row) {
    const QScopedValueRollback pointing(isPointing_, true);
    const bool wasInView = viewport()->rect().contains(QPoint(0, rowViewportPosition(row)));
    selectionModel()->setCurrentIndex(
        listing_.index(row, 0), QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    if (!wasInView) {
        centreCurrentRow();
    }
}

void ListingView::centreCurrentRow() {
    scrollTo(listing_.index(currentIndex().row(), 0), PositionAtCenter);
}

void ListingView::chooseByCost(int step) {
    const std::vector<int> rows = listing_.rowsByCost();
    if (rows.empty()) {
        return;
    }
    const auto current = std::ranges::find(rows, currentIndex().row());
    const auto count = std::ssize(rows);
    const int row =
        rows[current == rows.end() ? 0 : (current - rows.begin() + step + count) % count];
    pointAt(row);
    Q_EMIT rowChosen(row);
}

void ListingView::fitColumns() {
    const int padding = 3 * fontMetrics().averageCharWidth();
    for (int column = 0; column < listing_.columnCount(); ++column) {
        const QFontMetrics metrics(column >= ListingModel::kPlaceColumn ? codeFont(font())
                                                                        : font());
        const int width = std::max(metrics.horizontalAdvance(listing_.widestText(column)) + padding,
                                   horizontalHeader()->sectionSizeHint(column));
        setColumnWidth(column, width);
        textWidth_ = width;
    }
    stretchText();
}

void ListingView::stretchText() {
    const int room =
        viewport()->width() - horizontalHeader()->sectionPosition(ListingModel::kTextColumn);
    setColumnWidth(ListingModel::kTextColumn, std::max(textWidth_, room));
}

void ListingView::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    // Qt would scroll a wide text cell into view, and so push the costs out of it.
    const int scrolled = horizontalScrollBar()->value();
    QTableView::currentChanged(current, previous);
    horizontalScrollBar()->setValue(scrolled);
    if (!isPointing_ && current.isValid()) {
        Q_EMIT rowChosen(current.row());
    }
}

void ListingView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    stretchText();
    if (event->size().height() != event->oldSize().height()) {
        centreCurrentRow();
    }
}

void ListingView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_H && (event->modifiers() & ~Qt::ShiftModifier) == 0) {
        chooseByCost(event->modifiers() == Qt::ShiftModifier ? -1 : 1);
    } else {
        QTableView::keyPressEvent(event);
    }
}

} // namespace perfscope
