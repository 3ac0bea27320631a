// Small pieces that every view needs.
#pragma once

#include "ui/models/qt_text.h"
#include "ui/models/session_model.h"

#include <QLabel>

namespace perfscope {

/// Keeps `model` active exactly while `view` is shown.
void activateWhileShown(SessionModel& model, QWidget& view);

/// A label that never takes its text for markup.
QLabel* plainLabel(const QString& text = {}, QWidget* parent = nullptr);

/// One line of plain text that shortens itself to fit, and never widens the window.
class ElidedLabel : public QLabel {
    Q_OBJECT

public:
    explicit ElidedLabel(QWidget* parent = nullptr);
    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

/// Covers a view with a sentence on why it has nothing to show.
class EmptyState : public QLabel {
    Q_OBJECT

public:
    /// It becomes a child of `covered`, and follows its size.
    explicit EmptyState(QWidget* covered);
    /// Plain text. An empty message uncovers the view.
    void setMessage(const QString& message);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

} // namespace perfscope
