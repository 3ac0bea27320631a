// Small pieces that every view needs.
#pragma once

#include "ui/models/qt_text.h"
#include "ui/models/session_model.h"

#include <QLabel>
#include <QPaintEvent>
#include <QSplitter>
#include <QVBoxLayout>
#include <QWidget>
#include <Qt>

namespace perfscope {

/// Keeps `model` active exactly while `view` is shown.
void activateWhileShown(SessionModel& model, QWidget& view);

/// Calls `react` when the colours of the theme change.
void onPaletteChange(QWidget& widget, const std::function<void()>& react);

/// Side by side, or one above the other, with sizes in these proportions.
QSplitter* splitBetween(Qt::Orientation orientation,
                        const std::vector<std::pair<QWidget*, int>>& parts);
/// Without margins or spacing.
QVBoxLayout* tightColumn(QWidget* owner = nullptr);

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
