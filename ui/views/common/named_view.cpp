#include "ui/views/common/named_view.h"

#include "core/query/named_tables.h"
#include "ui/views/common/widgets.h"

namespace perfscope {

NamedView::NamedView(Session& session, const QString& title, std::string name, QString whenEmpty,
                     Changes dependsOn)
    : ResultView(session, title), name_(std::move(name)), model_(session, dependsOn, {}) {
    setSubject({});
    setCommand(
        [this] { return TableCommand::plain({"report", "--show", name_}).add("--of", subject_); });
    connect(&model_, &SessionModel::updated, this, [this, whenEmpty = std::move(whenEmpty)] {
        setTable(model_.result(), model_.errorOr(whenEmpty));
        Q_EMIT tableShown();
    });
    activateWhileShown(model_, *this);
}

void NamedView::setSubject(const std::string& subject) {
    subject_ = subject;
    model_.setWork([name = name_, subject](const Scope& scope, const std::stop_token& stop) {
        return forShowing(findNamedTable(scope.trace(), name).make(scope, {subject}, stop));
    });
}

} // namespace perfscope
