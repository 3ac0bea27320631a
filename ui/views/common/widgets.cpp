#include "ui/views/common/widgets.h"

#include "ui/views/common/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace perfscope {
namespace {

class VisibilityWatcher : public QObject {
public:
    explicit VisibilityWatcher(SessionModel& model) : QObject(&model), model_(model) {}

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Show || event->type() == QEvent::Hide) {
            model_.setActive(event->type() == QEvent::Show);
        }
        return false;
    }

private:
    SessionModel& model_;
};

class PaletteWatcher : public QObject {
public:
    PaletteWatcher(QWidget& widget, std::function<void()> react)
        : QObject(&widget), react_(std::move(react)) {
        widget.installEventFilter(this);
    }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::PaletteChange) {
            react_();
        }
        return false;
    }

private:
    std::function<void()> react_;
};

} // namespace

void activateWhileShown(SessionModel& model, QWidget& view) {
    view.installEventFilter(new VisibilityWatcher(model));
    model.setActive(view.isVisible());
}

void onPaletteChange(QWidget& widget, std::function<void()> react) {
    new PaletteWatcher(widget, std::move(react));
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
