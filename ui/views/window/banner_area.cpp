#include "ui/views/window/banner_area.h"

#include "ui/models/qt_text.h"
#include "ui/models/window/file_watch.h"
#include "ui/views/common/widgets.h"
#include "ui/views/window/banner.h"

#include <QVBoxLayout>

namespace perfscope {
namespace {

QString damageText(const Session& session) {
    constexpr qsizetype kMostShown = 2;
    if (!session.hasTrace() || !session.trace().notices.hasDamage()) {
        return {};
    }
    QStringList lines;
    for (const Notice& notice : session.trace().notices.list()) {
        if (notice.severity == Severity::Damage && lines.size() < kMostShown) {
            lines.push_back(toQString(notice.describe()));
        }
    }
    return Banner::tr("This trace is damaged or unfinished. Recovered: %1.\n%2")
        .arg(toQString(formatCount(session.trace().samples.size(), "sample")), lines.join(u'\n'));
}

QString stacksText(const Session& session) {
    QStringList lines;
    for (const Notice& notice :
         session.hasTrace() ? session.profile().names->notices : std::vector<Notice>()) {
        if (notice.isAboutStacks && notice.severity == Severity::Warning) {
            lines.push_back(toQString(notice.describe()));
        }
    }
    return lines.join(u'\n');
}

void showFileState(Banner& banner, FileState state) {
    switch (state) {
    case FileState::Unchanged:
        banner.setMessage({});
        break;
    case FileState::Grown:
        banner.setMessage(Banner::tr("The file has grown since it was opened."),
                          Banner::tr("Reload"));
        break;
    case FileState::Changed:
        banner.setMessage(Banner::tr("The file has been changed or replaced. The window shows it "
                                     "as it was when it was opened."),
                          Banner::tr("Reload"));
        break;
    case FileState::Deleted:
        banner.setMessage(
            Banner::tr("The file has been deleted or moved. The window shows it as "
                       "it was when it was opened."));
        break;
    }
}

} // namespace

QWidget* createBannerArea(Session& session) {
    auto* area = new QWidget;
    auto* failure = new Banner("failure", Severity::Damage);
    auto* damage = new Banner("damage", Severity::Warning);
    auto* stacks = new Banner("stacks", Severity::Warning);
    auto* change = new Banner("fileChange", Severity::Note);
    QVBoxLayout* layout = tightColumn(area);
    for (Banner* banner : {failure, damage, stacks, change}) {
        layout->addWidget(banner);
    }

    QObject::connect(&session, &Session::failed, failure,
                     [failure](const QString& message) { failure->setMessage(message); });
    QObject::connect(&session, &Session::loadingChanged, failure, [failure, &session] {
        if (session.isLoading() && !session.hasTrace()) {
            failure->setMessage({});
        }
    });

    session.onChange(Change::Trace, damage, [damage, &session] {
        damage->setMessage(damageText(session), Banner::tr("Details"));
    });
    session.onChange(Change::Trace | Change::Names, stacks, [stacks, &session] {
        // One that the user has dismissed must not come back with the source lines.
        if (const QString text = stacksText(session); text != stacks->message()) {
            stacks->setMessage(text, Banner::tr("Details"));
        }
    });
    for (Banner* banner : {damage, stacks}) {
        QObject::connect(banner, &Banner::actionChosen, area,
                         [&session] { session.showTab("info"); });
    }

    auto* watch = new FileWatch(session, area);
    QObject::connect(watch, &FileWatch::stateChanged, change,
                     [change, watch] { showFileState(*change, watch->state()); });
    QObject::connect(change, &Banner::actionChosen, area,
                     [&session] { session.reload(session.source()->options()); });
    return area;
}

} // namespace perfscope
