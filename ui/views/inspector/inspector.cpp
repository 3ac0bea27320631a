#include "ui/views/inspector/inspector.h"

#include "core/query/filter.h"
#include "ui/views/common/details_view.h"
#include "ui/views/common/widgets.h"

#include <QAction>
#include <QBoxLayout>
#include <QHBoxLayout>
#include <QItemSelectionModel>
#include <QPalette>

namespace perfscope {

Inspector::Inspector(Session& session, QWidget* parent)
    : QWidget(parent),
      model_(session),
      title_(plainLabel(tr("Inspector"))),
      dismiss_(new QToolButton),
      details_(new DetailsView(session, tr("Inspector"))),
      failure_(new EmptyState(details_)),
      hint_(plainLabel(tr("Click a sample or a mark on the timeline to see all its fields."))) {
    dismiss_->setObjectName("summary");
    dismiss_->setText(tr("Summary"));
    dismiss_->setToolTip(tr("Show the totals of the selection again"));
    dismiss_->setAutoRaise(true);
    dismiss_->setEnabled(false);
    hint_->setWordWrap(true);
    hint_->setMargin(6);
    hint_->setForegroundRole(QPalette::PlaceholderText);
    setFocusProxy(details_);

    auto* heading = new QHBoxLayout;
    heading->setContentsMargins(8, 2, 4, 2);
    heading->addWidget(title_, 1);
    heading->addWidget(dismiss_);
    QVBoxLayout* layout = tightColumn(this);
    layout->addLayout(heading);
    layout->addWidget(details_, 1);
    layout->addWidget(details_->createRowLabel());
    layout->addWidget(hint_);

    addFilterActions();
    connect(dismiss_, &QToolButton::clicked, &model_, &InspectorModel::showSelection);
    connect(&model_, &SessionModel::updated, this, &Inspector::showSubject);
    activateWhileShown(model_, *this);
}

void Inspector::showSubject() {
    failure_->setMessage(model_.error());
    details_->setSections(model_.sections());
    dismiss_->setEnabled(!model_.showsSelection());
    hint_->setVisible(model_.showsSelection());
}

std::string Inspector::filterForCurrentRow() const {
    const Profile& profile = model_.session().profile();
    const DetailRow* row = details_->currentRow();
    const Field* field = row != nullptr ? profile.trace->fields.find(row->name) : nullptr;
    if (field == nullptr || field->type == FieldType::Stack || !model_.sample()) {
        return {};
    }
    const FieldValue value = field->valueOf(profile, *model_.sample());
    return value ? equalityFilter(profile, *field, value) : std::string();
}

void Inspector::addFilterActions() {
    QAction* keep = details_->addAction(tr("Keep &Only This Value"), this, [this] {
        try {
            if (const std::string filter = filterForCurrentRow(); !filter.empty()) {
                model_.session().addFilter(filter);
            }
        } catch (const Error& error) {
            model_.session().reportFailure(toQString(error.what()));
        }
    });
    const auto enableForFields = [this, keep] {
        const DetailRow* row = details_->currentRow();
        keep->setEnabled(row != nullptr && model_.sample() &&
                         model_.session().trace().fields.find(row->name) != nullptr);
    };
    connect(details_->selectionModel(), &QItemSelectionModel::currentChanged, this,
            enableForFields);
    connect(details_->model(), &QAbstractItemModel::modelReset, keep,
            [keep] { keep->setEnabled(false); });
}

} // namespace perfscope
