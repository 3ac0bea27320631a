// The rows of the Pivot tab. Each level is a report by one field, of the rows of the group above.
#pragma once

#include "core/query/report.h"
#include "ui/models/session_model.h"
#include "ui/models/window/command_line.h"

#include <QStandardItem>
#include <QStandardItemModel>
#include <Qt>

#include <set>

namespace perfscope {

/// The rows that one row of the pivot stands for, within the selection.
struct PivotGroup {
    std::string condition;
    std::optional<EventId> event;
    /// The values that lead to it.
    std::string label;
};

/// What a table is first shown by.
ReportOptions usualPivot(const std::string& table);

class PivotModel : public SessionModel {
    Q_OBJECT

public:
    explicit PivotModel(Session& session);

    QStandardItemModel& items() { return items_; }
    const Table& table() const { return *session().trace().findTable(options_.table); }
    const ReportOptions& options() const { return options_; }
    void setOptions(const ReportOptions& options);
    /// A column of -1 ranks as `report` does.
    void sortBy(int column, Qt::SortOrder order);
    /// On the top level.
    const std::string& remark() const { return remark_; }

    /// An invalid index stands for the whole selection.
    PivotGroup groupAt(const QModelIndex& index) const;
    /// Prints the level that the row is on.
    TableCommand commandAt(const QModelIndex& index) const;

    /// An expanded row is expanded again after the selection has changed.
    void expand(const QModelIndex& index);
    void collapse(const QModelIndex& index);

Q_SIGNALS:
    void wantsExpanded(const QModelIndex& index);
    void rowsArrived();

protected:
    void refresh() override;

private:
    struct Node {
        PivotGroup group;
        /// Of its children.
        std::size_t depth = 0;
        bool isOpened = false;
    };
    struct Level;
    struct Job;

    Job jobFor(const Node& node) const;
    Node nodeAt(const QModelIndex& index) const;
    void addRows(QStandardItem& parent, const Node& above, const Level& level);

    ReportOptions options_;
    Arrangement order_;
    QStandardItemModel items_;
    std::vector<Node> nodes_;
    /// The names of the columns now shown.
    std::vector<std::string> columns_;
    std::set<std::string> expanded_;
    std::vector<std::unique_ptr<QueryRunner>> openers_;
    std::string remark_;
};

} // namespace perfscope
