// A strip across the window for what the user must not miss.
#pragma once

#include "core/base/notices.h"

#include <QLabel>
#include <QPushButton>
#include <QWidget>

namespace perfscope {

class Banner : public QWidget {
    Q_OBJECT

public:
    /// `name` is its object name.
    Banner(const QString& name, Severity severity, QWidget* parent = nullptr);

    /// Plain text; an empty message hides the banner. The button is there if `action` is given.
    void setMessage(const QString& message, const QString& action = {});
    QString message() const { return label_->text(); }

Q_SIGNALS:
    void actionChosen();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Severity severity_;
    QLabel* label_;
    QPushButton* button_;
};

} // namespace perfscope
