#include "ui/views/common/details_view.h"

#include "ui/models/qt_text.h"
#include "ui/views/common/table_tools.h"
#include "ui/views/common/theme.h"
#include "ui/views/common/widgets.h"

#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::size_t kLongestOpenSection = 130;
constexpr std::size_t kMeasuredDetailRows = 130;
constexpr std::size_t kMeasuredValueBytes = 400;
constexpr int kDetailIndent = 12;
constexpr int kDetailGap = 12;
constexpr int kDetailRowPadding = 3;

/// Paints a whole row in the first column.
class DetailDelegate : public QStyledItemDelegate {
public:
    DetailDelegate(const DetailsModel& model, QObject* parent)
        : QStyledItemDelegate(parent), model_(model) {
        connect(&model, &QAbstractItemModel::modelReset, this, [this] { nameWidths_.clear(); });
    }

    QSize sizeHint(const QStyleOptionViewItem& option,
                   const QModelIndex& /*index*/) const override {
        return {0, option.fontMetrics.height() + kDetailRowPadding};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const bool isSelected = option.state.testFlag(QStyle::State_Selected);
        const QColor strong = isSelected ? option.palette.highlightedText().color() : theme().text;
        const QColor muted = isSelected ? strong : theme().mutedText;
        QRect rest = option.rect.adjusted(2, 0, -2, 0);
        const auto write = [&](std::string_view text, const QColor& color, int room) {
            // The end of a path says more than its beginning.
            const Qt::TextElideMode cut = text.starts_with('/') ? Qt::ElideLeft : Qt::ElideRight;
            QRect used;
            painter->setPen(color);
            painter->drawText(rest, Qt::AlignVCenter | Qt::TextSingleLine,
                              painter->fontMetrics().elidedText(toQString(text), cut, room), &used);
            return used.width();
        };
        painter->save();
        option.widget->style()->drawControl(QStyle::CE_ItemViewItem, &option, painter,
                                            option.widget);
        QFont font = option.font;
        const DetailRow* row = model_.rowAt(index);
        font.setBold(row == nullptr);
        painter->setFont(font);
        if (row == nullptr) {
            write(model_.sections()[index.row()].title, strong, rest.width());
        } else {
            const int section = index.parent().row();
            const int nameRoom = std::min(nameWidth(section, option.fontMetrics), rest.width() / 2);
            const int nameEnd = write(row->name, muted, nameRoom);
            // A value too long for its column also takes the room that its name leaves.
            const int latestStart = rest.width() - kDetailGap - 1 -
                                    option.fontMetrics.horizontalAdvance(
                                        toQString(row->value.substr(0, kMeasuredValueBytes)));
            rest.adjust(std::max(nameEnd, std::min(nameRoom, latestStart)) + kDetailGap, 0, 0, 0);
            if (!row->value.empty()) {
                rest.adjust(write(row->value, strong, rest.width()) + kDetailGap, 0, 0, 0);
            }
            if (model_.sections()[section].rows.front().name == "0" || row->value.empty()) {
                write(row->explanation, muted, rest.width());
            }
        }
        painter->restore();
    }

private:
    int nameWidth(int section, const QFontMetrics& metrics) const {
        const auto [width, isNew] = nameWidths_.try_emplace(section, 0);
        const std::vector<DetailRow>& rows = model_.sections()[section].rows;
        const std::size_t stride = rows.size() / kMeasuredDetailRows + 1;
        for (std::size_t row = (rows.size() - 1) % stride; isNew && row < rows.size();
             row += stride) {
            width->second =
                std::max(width->second, metrics.horizontalAdvance(toQString(rows[row].name)) + 1);
        }
        return width->second;
    }

    const DetailsModel& model_;
    mutable std::map<int, int> nameWidths_;
};

} // namespace

DetailsView::DetailsView(Session& session, const QString& name, QWidget* parent)
    : QTreeView(parent) {
    setObjectName(name);
    setAccessibleName(name);
    setModel(&model_);
    setItemDelegate(new DetailDelegate(model_, this));
    setFrameShape(QFrame::NoFrame);
    setHeaderHidden(true);
    setUniformRowHeights(true);
    setIndentation(kDetailIndent);
    setSelectionMode(ExtendedSelection);
    setAllColumnsShowFocus(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    hideColumn(DetailsModel::kValue);
    hideColumn(DetailsModel::kExplanation);
    addTableActions(*this, session);
    const auto keepState = [this](const QModelIndex& section) {
        if (!isFilling_) {
            isOpenByTitle_[sections()[section.row()].title] = isExpanded(section);
        }
    };
    connect(this, &QTreeView::expanded, this, keepState);
    connect(this, &QTreeView::collapsed, this, keepState);
}

void DetailsView::setSections(std::vector<DetailSection> sections) {
    const QScopedValueRollback filling(isFilling_, true);
    const int scrolled = verticalScrollBar()->value();
    model_.setSections(std::move(sections));
    for (int row = 0; row < model_.rowCount(); ++row) {
        const DetailSection& section = model_.sections()[row];
        const auto chosen = isOpenByTitle_.find(section.title);
        setExpanded(model_.index(row, 0), chosen != isOpenByTitle_.end()
                                              ? chosen->second
                                              : section.rows.size() <= kLongestOpenSection);
    }
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
}

QLabel* DetailsView::createRowLabel() {
    QLabel* label = plainLabel();
    label->setWordWrap(true);
    label->setMargin(6);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->hide();
    connect(&model_, &QAbstractItemModel::modelReset, label, &QWidget::hide);
    connect(selectionModel(), &QItemSelectionModel::currentChanged, label, [this, label] {
        constexpr std::size_t kLongestShown = 400;
        const DetailRow* row = currentRow();
        label->setVisible(row != nullptr);
        if (row != nullptr) {
            const QString cut = row->value.size() > kLongestShown ? QStringLiteral("…") : QString();
            label->setText(QStringLiteral("%1%2\n%3")
                               .arg(toQString(row->value.substr(0, kLongestShown)), cut,
                                    toQString(row->explanation))
                               .trimmed());
        }
    });
    return label;
}

} // namespace perfscope
