#include "ui/views/window/banner.h"

#include "ui/views/common/theme.h"
#include "ui/views/common/widgets.h"

#include <QHBoxLayout>
#include <QPainter>
#include <QToolButton>

namespace perfscope {

Banner::Banner(const QString& name, Severity severity, QWidget* parent)
    : QWidget(parent), severity_(severity), label_(plainLabel()), button_(new QPushButton) {
    setObjectName(name);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    label_->setWordWrap(true);
    label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label_->setMinimumWidth(1);
    auto* dismiss = new QToolButton;
    dismiss->setText(QStringLiteral("×"));
    dismiss->setAccessibleName(tr("Dismiss"));
    dismiss->setToolTip(tr("Dismiss"));
    dismiss->setAutoRaise(true);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 4, 6, 4);
    layout->addWidget(label_, 1);
    layout->addWidget(button_);
    layout->addWidget(dismiss);
    connect(button_, &QPushButton::clicked, this, &Banner::actionChosen);
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
    hide();
}

void Banner::setMessage(const QString& message, const QString& action) {
    constexpr qsizetype kLongestMessage = 700;
    label_->setText(message.size() > kLongestMessage ? message.left(kLongestMessage) + u'…'
                                                     : message);
    setAccessibleName(label_->text());
    button_->setText(action);
    button_->setVisible(!action.isEmpty());
    setVisible(!message.isEmpty());
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
    constexpr int kStripeWidth = 4;
    const QColor color = severity_ == Severity::Note      ? theme().accent
                         : severity_ == Severity::Warning ? theme().warning
                                                          : theme().bad;
    QPainter painter(this);
    painter.fillRect(rect(), mixColors(theme().background, color, 0.18));
    painter.fillRect(0, 0, kStripeWidth, height(), color);
}

} // namespace perfscope
