// The Info tab: how the trace was recorded, what is amiss with it, and where its symbols are from.
#pragma once

#include "core/query/results/result_table.h"
#include "ui/models/query_model.h"

#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QSplitter>
#include <QWidget>

namespace perfscope {

class DetailsView;
class EmptyState;
class ResultView;

struct TraceInfo {
    /// The naming that `binaries` goes with.
    Profile profile;
    std::vector<DetailSection> sections;
    std::vector<Notice> notices;
    ResultTable binaries;
    /// Too long for the table, so shown below it for the chosen row.
    ResultColumn explanations;
};

class InfoTab : public QSplitter {
    Q_OBJECT

public:
    explicit InfoTab(Session& session, QWidget* parent = nullptr);

private:
    QWidget* createFactsPane();
    QWidget* createBinariesPane();
    void showInfo();
    void showNotices();
    void showBinaries();
    void showChosenBinary();
    /// Null unless the current row is one that a file can stand for.
    const Binary* locatableBinary() const;
    void locateBinary();

    Session& session_;
    QueryModel<TraceInfo> model_;
    DetailsView* facts_;
    EmptyState* failure_;
    QListWidget* notices_;
    ResultView* binaries_;
    QLabel* chosenBinary_;
    QPushButton* locate_;
    QPushButton* download_;
};

} // namespace perfscope
