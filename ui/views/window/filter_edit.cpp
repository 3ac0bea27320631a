#include "ui/views/window/filter_edit.h"

#include "core/query/filter.h"
#include "ui/models/qt_text.h"
#include "ui/views/common/theme.h"

#include <QAbstractItemView>
#include <QCoreApplication>
#include <QInputMethodEvent>
#include <QKeyEvent>
#include <QStandardItem>
#include <QTextCharFormat>
#include <Qt>

namespace perfscope {
namespace {

constexpr int kChoiceTextRole = Qt::UserRole;
constexpr int kVisibleChoices = 12;

} // namespace

FilterEdit::FilterEdit(Session& session, QWidget* parent)
    : QLineEdit(parent), session_(session), runner_(session.activity()) {
    setObjectName("filter");
    setAccessibleName(tr("Filter"));
    setPlaceholderText(
        tr("Filter, such as  cpu == 4 && stack ~ \"*parse*\"  (↓ lists the fields)"));
    setClearButtonEnabled(true);
    completer_.setModel(&choices_);
    completer_.setWidget(this);
    completer_.setCompletionMode(QCompleter::UnfilteredPopupCompletion);
    completer_.setMaxVisibleItems(kVisibleChoices);
    connect(&completer_, qOverload<const QModelIndex&>(&QCompleter::activated), this,
            &FilterEdit::insertChoice);
    connect(this, &QLineEdit::textEdited, this, &FilterEdit::takeEdit);
    session.onChange(Change::Trace, this, [this] { showSessionFilter(); });
    // New names repeat Change::Filter, which must not undo what is being typed.
    connect(&session, &Session::changed, this, [this](Changes changes) {
        if (changes.testFlag(Change::Filter) && !changes.testFlag(Change::Names)) {
            showSessionFilter();
        }
    });
}

void FilterEdit::keyPressEvent(QKeyEvent* event) {
    QAbstractItemView* popup = completer_.popup();
    const int key = event->key();
    const bool isEnter = key == Qt::Key_Return || key == Qt::Key_Enter;
    if (popup->isVisible() && key == Qt::Key_Tab) {
        insertChoice(popup->currentIndex().isValid() ? popup->currentIndex()
                                                     : choices_.index(0, 0));
    } else if (popup->isVisible() && isEnter && popup->currentIndex().isValid()) {
        insertChoice(popup->currentIndex());
    } else if (isEnter) {
        apply();
    } else if (key == Qt::Key_Escape && popup->isVisible()) {
        popup->hide();
    } else if (key == Qt::Key_Escape) {
        showSessionFilter();
    } else if (key == Qt::Key_Down) {
        suggest();
    } else {
        QLineEdit::keyPressEvent(event);
        return;
    }
    event->accept();
}

bool FilterEdit::focusNextPrevChild(bool next) {
    return !completer_.popup()->isVisible() && QLineEdit::focusNextPrevChild(next);
}

void FilterEdit::showSessionFilter() {
    runner_.cancel();
    const QString filter = QString::fromStdString(session_.selection().filter);
    if (filter != text()) {
        setText(filter);
    }
    markError({}, 0, 0);
}

void FilterEdit::apply() {
    runner_.cancel();
    completer_.popup()->hide();
    if (validate()) {
        session_.setFilter(text().trimmed().toStdString());
    }
}

void FilterEdit::takeEdit() {
    if (text().isEmpty()) {
        apply();
        return;
    }
    if (hasError_) {
        validate();
    }
    suggest();
}

bool FilterEdit::validate() {
    try {
        if (session_.hasTrace() && !text().trimmed().isEmpty()) {
            const Filter parsed(text().toStdString(), session_.trace().fieldsOfAnyTable());
        }
    } catch (const FilterError& error) {
        const int start = positionOfByte(error.position());
        markError(toQString(error.what()), start,
                  positionOfByte(error.position() + error.length()) - start);
        return false;
    }
    markError({}, 0, 0);
    return true;
}

void FilterEdit::markError(const QString& message, int start, int length) {
    if (message.isEmpty() && !hasError_) {
        return;
    }
    hasError_ = !message.isEmpty();
    // A line edit takes formats only from an input method, which counts from the cursor.
    QList<QInputMethodEvent::Attribute> marks;
    if (hasError_) {
        QTextCharFormat format;
        format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        format.setUnderlineColor(theme().bad);
        format.setBackground(mixColors(theme().background, theme().bad, 0.25));
        marks.emplace_back(QInputMethodEvent::TextFormat,
                           std::min<int>(start, text().size() - 1) - cursorPosition(),
                           std::max(length, 1), format);
    }
    QInputMethodEvent event({}, marks);
    QCoreApplication::sendEvent(this, &event);
    setAccessibleDescription(message);
    Q_EMIT errorChanged(message);
}

void FilterEdit::suggest() {
    if (!session_.hasTrace()) {
        return;
    }
    runner_.run([profile = session_.profile(), typed = text().left(cursorPosition()).toStdString()](
                    const std::stop_token& stop) { return completeFilter(profile, typed, stop); },
                [this](const FilterCompletion& completion) { showChoices(completion); });
}

void FilterEdit::showChoices(const FilterCompletion& completion) {
    choiceStart_ = positionOfByte(completion.start);
    choices_.clear();
    for (const auto& [text, description] : completion.choices) {
        auto* item =
            new QStandardItem(toQString(description.empty() ? text : text + " —  " + description));
        item->setData(QString::fromStdString(text), kChoiceTextRole);
        choices_.appendRow(item);
    }
    if (completion.choices.empty()) {
        completer_.popup()->hide();
        return;
    }
    completer_.complete();
    completer_.popup()->setCurrentIndex({});
}

void FilterEdit::insertChoice(const QModelIndex& choice) {
    completer_.popup()->hide();
    setSelection(choiceStart_, cursorPosition() - choiceStart_);
    insert(choice.data(kChoiceTextRole).toString());
}

int FilterEdit::positionOfByte(std::size_t byte) const {
    return static_cast<int>(QString::fromUtf8(text().toUtf8().left(byte)).size());
}

} // namespace perfscope
