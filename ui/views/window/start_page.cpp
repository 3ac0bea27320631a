#include "ui/views/window/start_page.h"

#include "core/base/units.h"
#include "ui/models/settings.h"
#include "ui/views/common/theme.h"
#include "ui/views/common/widgets.h"

#include <QDateTime>
#include <QFileInfo>
#include <QKeyEvent>
#include <QPainter>
#include <QPushButton>

namespace perfscope {
namespace {

constexpr int kMostRecentShown = 6;
constexpr int kCardCharacters = 66;
constexpr int kCardPadding = 9;

/// A button of two lines: a title, and a quieter one below.
class StartCard : public QAbstractButton {
public:
    StartCard(const QString& title, const QString& detail, Qt::TextElideMode elision)
        : title_(title), elision_(elision) {
        setObjectName(title);
        setAccessibleName(title);
        setAccessibleDescription(detail);
        setToolTip(plainToolTip(detail));
        setAttribute(Qt::WA_Hover);
        setCursor(Qt::PointingHandCursor);
        setSizePolicy(QSizePolicy::Minimum, QSizePolicy::Fixed);
    }

    QSize sizeHint() const override {
        const QFontMetrics metrics = fontMetrics();
        const int width = metrics.averageCharWidth() * kCardCharacters;
        const QRect room(0, 0, width - 2 * kCardPadding, 0);
        const int detailHeight =
            elision_ == Qt::ElideNone
                ? metrics.boundingRect(room, Qt::TextWordWrap, accessibleDescription()).height()
                : metrics.height();
        return {width, metrics.lineSpacing() + detailHeight + 2 * kCardPadding};
    }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
            click();
        } else {
            QAbstractButton::keyPressEvent(event);
        }
    }

    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(hasFocus() || underMouse() ? theme().accent : theme().grid);
        painter.setBrush(theme().background);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
        const QRect area = rect().adjusted(kCardPadding, kCardPadding, -kCardPadding, 0);
        painter.setPen(theme().accent);
        painter.drawText(area, 0, fontMetrics().elidedText(title_, Qt::ElideMiddle, area.width()));
        painter.setPen(theme().mutedText);
        painter.drawText(area.adjusted(0, fontMetrics().lineSpacing(), 0, 0), Qt::TextWordWrap,
                         fontMetrics().elidedText(accessibleDescription(), elision_, area.width()));
    }

private:
    QString title_;
    Qt::TextElideMode elision_;
};

QLabel* headingLabel(const QString& text, double scale) {
    QLabel* label = plainLabel(text);
    QFont font = label->font();
    font.setBold(true);
    font.setPointSizeF(font.pointSizeF() * scale);
    label->setFont(font);
    return label;
}

} // namespace

StartPage::StartPage(const QList<QAction*>& actions, const std::vector<Demo>& demos,
                     QWidget* parent)
    : QScrollArea(parent) {
    const int gap = fontMetrics().height();
    auto* buttons = new QHBoxLayout;
    for (QAction* action : actions) {
        auto* button = new QPushButton(QString(action->text()).remove(u'&'));
        button->setObjectName(button->text());
        button->setMinimumSize(8 * gap, 2 * gap);
        button->setAutoDefault(true);
        connect(button, &QPushButton::clicked, action, &QAction::trigger);
        buttons->addWidget(button);
        if (focusProxy() == nullptr) {
            setFocusProxy(button);
        }
    }
    buttons->addSpacing(gap);
    buttons->addWidget(plainLabel(tr("or drop a perf.data file here")), 1);

    auto* columns = new QHBoxLayout;
    columns->setSpacing(2 * gap);
    columns->addLayout(recentColumn(), 1);
    columns->addLayout(demoColumn(demos), 1);

    auto* body = new QVBoxLayout;
    body->addStretch(1);
    body->addWidget(headingLabel(QStringLiteral("perfscope"), 2.4));
    body->addWidget(
        plainLabel(tr("See what a program ran, what it waited for, and what stalled it.")));
    body->addSpacing(gap);
    body->addLayout(buttons);
    body->addSpacing(gap);
    body->addLayout(columns);
    body->addStretch(2);

    auto* page = new QWidget;
    auto* centred = new QHBoxLayout(page);
    centred->addStretch(1);
    centred->addLayout(body);
    centred->addStretch(1);
    setWidget(page);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
}

QLayout* StartPage::recentColumn() {
    auto* column = new QVBoxLayout;
    column->setSpacing(6);
    column->addWidget(headingLabel(tr("Recent"), 1.1));
    for (const QString& path : recentTraces()) {
        const QFileInfo file(path);
        if (!file.exists() || column->count() > kMostRecentShown) {
            continue;
        }
        const QString size = file.isDir() ? tr("directory") : toQString(formatBytes(file.size()));
        auto* card = new StartCard(
            tr("%1  (%2, %3)")
                .arg(file.fileName(), size, file.lastModified().toString("yyyy-MM-dd hh:mm")),
            file.path(), Qt::ElideMiddle);
        connect(card, &StartCard::clicked, this,
                [this, path] { Q_EMIT traceChosen(toPath(path)); });
        column->addWidget(card);
    }
    if (column->count() == 1) {
        column->addWidget(
            plainLabel(tr("No traces yet. To make one in a terminal:\n\n"
                          "    perf record -g ./your-program")));
    }
    column->addStretch(1);
    return column;
}

QLayout* StartPage::demoColumn(const std::vector<Demo>& demos) {
    auto* column = new QVBoxLayout;
    column->setSpacing(6);
    if (!demos.empty()) {
        column->addWidget(headingLabel(tr("Demos"), 1.1));
    }
    for (const Demo& demo : demos) {
        auto* card = new StartCard(demo.title, demo.description, Qt::ElideNone);
        connect(card, &StartCard::clicked, this, [this, demo] { Q_EMIT demoChosen(demo); });
        column->addWidget(card);
    }
    column->addStretch(1);
    return column;
}

} // namespace perfscope
