// Edit > Pair Events: makes spans of any two events, by reading the trace again.

#include "ui/views/common/menu_command.h"
#include "ui/views/common/widgets.h"

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QPushButton>

namespace perfscope {
namespace {

class PairDialog : public QDialog {
public:
    PairDialog(Session& session, QWidget* parent) : QDialog(parent), session_(session) {
        setWindowTitle(tr("Pair Events"));
        setAttribute(Qt::WA_DeleteOnClose);
        auto* form = new QFormLayout(this);
        form->addRow(plainLabel(
            tr("A span lasts from one event until the next of another with the same key.")));
        const auto addChooser = [form](const QString& label, const char* name) {
            auto* chooser = new QComboBox;
            chooser->setObjectName(name);
            form->addRow(label, chooser);
            return chooser;
        };
        events_ = {addChooser(tr("&Begins with:"), "pairBegin"),
                   addChooser(tr("Its &key:"), "pairBeginKey"),
                   addChooser(tr("&Ends with:"), "pairEnd"),
                   addChooser(tr("Its ke&y:"), "pairEndKey")};
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        accept_ = buttons->button(QDialogButtonBox::Ok);
        form->addRow(problem_);
        form->addRow(buttons);
        if (!session.source()->options().pairs.empty()) {
            connect(buttons->addButton(tr("&Remove Earlier Pairs"), QDialogButtonBox::ResetRole),
                    &QPushButton::clicked, this, [this] { reloadWith({}); });
        }
        listEvents(events_.begin, events_.beginKey, 0);
        listEvents(events_.end, events_.endKey, 1);
        connect(events_.beginKey, &QComboBox::currentTextChanged, events_.endKey,
                &QComboBox::setCurrentText);
        connect(buttons, &QDialogButtonBox::accepted, this, [this] { addPair(); });
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(&session, &Session::aboutToClose, this, &QDialog::reject);
        check();
    }

private:
    struct Choosers {
        QComboBox* begin = nullptr;
        QComboBox* beginKey = nullptr;
        QComboBox* end = nullptr;
        QComboBox* endKey = nullptr;
    };

    void listEvents(QComboBox* events, QComboBox* keys, int first) {
        const Trace& trace = session_.trace();
        const auto listKeys = [&trace, events, keys] {
            keys->clear();
            for (const Field& field : trace.fields.all()) {
                const bool isKey = field.name == "tid" || field.name == "pid" ||
                                   field.name == "cpu" || field.name.starts_with("trace.");
                if (isKey && field.appliesTo(static_cast<EventId>(events->currentData().toInt()))) {
                    keys->addItem(toQString(field.name));
                }
            }
            keys->setCurrentText("tid");
        };
        for (const EventId event : sampledEvents(trace)) {
            if (trace.events[event].carries(SampleBit::Time) &&
                trace.events[event].carries(SampleBit::Tid)) {
                events->addItem(toQString(trace.events[event].name), static_cast<int>(event));
            }
        }
        events->setCurrentIndex(std::min(first, events->count() - 1));
        listKeys();
        connect(events, &QComboBox::currentIndexChanged, this, listKeys);
        connect(keys, &QComboBox::currentIndexChanged, this, [this] { check(); });
    }

    void check() {
        const QString begin = events_.beginKey->currentText();
        const QString end = events_.endKey->currentText();
        QString problem;
        if (!session_.canReload()) {
            problem = tr("A pipe cannot be read again. Give --pair on the command line.");
        } else if (events_.begin->currentIndex() == events_.end->currentIndex()) {
            problem = tr("Choose two different events.");
        } else if (begin != end && !(begin.startsWith("trace.") && end.startsWith("trace."))) {
            problem = tr("The keys must be the same, or both be fields of the payloads.");
        }
        problem_->setText(problem);
        accept_->setEnabled(problem.isEmpty());
    }

    void addPair() {
        const auto nameIn = [this](const QComboBox* events) {
            return session_.trace()
                .events[static_cast<EventId>(events->currentData().toInt())]
                .name;
        };
        const std::string begin = events_.beginKey->currentText().toStdString();
        const std::string end = events_.endKey->currentText().toStdString();
        const PairRequest request{nameIn(events_.begin), nameIn(events_.end),
                                  begin == end ? begin : begin + "=" + end};
        std::vector<PairRequest> pairs = session_.source()->options().pairs;
        std::erase(pairs, request);
        pairs.push_back(request);
        reloadWith(pairs);
    }

    void reloadWith(const std::vector<PairRequest>& pairs) {
        LoadOptions options = session_.source()->options();
        options.pairs = pairs;
        Session& session = session_;
        accept();
        session.reload(options);
        session.whenSettled(&session, [&session] { session.showTab("spans"); });
    }

    Session& session_;
    Choosers events_;
    QLabel* problem_ = plainLabel();
    QPushButton* accept_ = nullptr;
};

const Registration<MenuCommand> kPairCommand({
    .rank = 460,
    .menu = Menu::Edit,
    .text = "&Pair Events…",
    .run = [](Session& session, QWidget* window) { (new PairDialog(session, window))->open(); },
});

} // namespace
} // namespace perfscope
