#include "ui/views/common/widgets.h"

#include "ui/views/common/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace perfscope {
namespace {

/// Calls `react` at each event of these types, for as long as `owner` lives.
class EventWatcher : public QObject {
public:
    using React = std::function<void(QEvent::Type)>;

    EventWatcher(QObject& owner, QWidget& widget, QList<QEvent::Type> types, React react)
        : QObject(&owner), types_(std::move(types)), react_(std::move(react)) {
        widget.installEventFilter(this);
    }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (types_.contains(event->type())) {
            react_(event->type());
        }
        return false;
    }

private:
    QList<QEvent::Type> types_;
    React react_;
};

} // namespace

void activateWhileShown(SessionModel& model, QWidget& view) {
    new EventWatcher(model, view, {QEvent::Show, QEvent::Hide},
                     [&model](QEvent::Type type) { model.setActive(type == QEvent::Show); });
    model.setActive(view.isVisible());
}

void onPaletteChange(QWidget& widget, const std::function<void()>& react) {
    new EventWatcher(widget, widget, {QEvent::PaletteChange}, [react](QEvent::Type) { react(); });
}

QSplitter* splitBetween(Qt::Orientation orientation,
                        const std::vector<std::pair<QWidget*, int>>& parts) {
    constexpr int kLargerThanAnyScreen = 10'000;
    auto* splitter = new QSplitter(orientation);
    QList<int> sizes;
    for (const auto& [widget, share] : parts) {
        splitter->addWidget(widget);
        sizes.push_back(share * kLargerThanAnyScreen);
    }
    splitter->setSizes(sizes);
    return splitter;
}

QVBoxLayout* tightColumn(QWidget* owner) {
    auto* column = new QVBoxLayout(owner);
    column->setContentsMargins({});
    column->setSpacing(0);
    return column;
}

QLabel* plainLabel(const QString& text, QWidget* parent) {
    auto* label = new QLabel(parent);
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

ElidedLabel::ElidedLabel(QWidget* parent) : QLabel(parent) {
    setTextFormat(Qt::PlainText);
}

QSize ElidedLabel::minimumSizeHint() const {
    return {0, fontMetrics().height()};
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip && toolTip().isEmpty() && sizeHint().width() > width()) {
        QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainToolTip(text()),
                           this);
        return true;
    }
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const QRect area = contentsRect();
    painter.drawText(area, static_cast<int>(alignment()),
                     fontMetrics().elidedText(text(), Qt::ElideRight, area.width() + 1));
}

EmptyState::EmptyState(QWidget* covered) : QLabel(covered) {
    setTextFormat(Qt::PlainText);
    setAttribute(Qt::WA_TransparentForMouseEvents);
    covered->installEventFilter(this);
    hide();
}

void EmptyState::setMessage(const QString& message) {
    setText(message);
    setGeometry(parentWidget()->rect());
    setVisible(!message.isEmpty());
    raise();
}

bool EmptyState::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize) {
        setGeometry(parentWidget()->rect());
    }
    return false;
}

void EmptyState::paintEvent(QPaintEvent* /*event*/) {
    const int margin = fontMetrics().height();
    QPainter painter(this);
    painter.fillRect(rect(), theme().background);
    painter.setPen(theme().mutedText);
    painter.drawText(rect().adjusted(margin, 0, -margin, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     text());
}

} // namespace perfscope
