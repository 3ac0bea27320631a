// The call tree of the selection. It opens nodes off the GUI thread, and keeps them open when the
// selection or the order changes.
#pragma once

#include "ui/models/calls/call_model.h"
#include "ui/models/tree/tree_items.h"
#include "ui/models/window/command_line.h"

#include <QPersistentModelIndex>

#include <deque>
#include <set>

namespace perfscope {

class TreeModel : public CallModel {
    Q_OBJECT

public:
    struct Neighbours {
        ResultTable callers;
        ResultTable callees;
        std::string function;
    };

    explicit TreeModel(Session& session, QObject* parent = nullptr);

    TreeItems& items() { return items_; }
    /// That of the rows now shown. Null before the first result.
    const CallTree* tree() const { return items_.columns() ? &items_.columns()->tree() : nullptr; }
    /// Whether the rows' keys mean what they meant in the result before.
    bool continuesLastResult() const { return continues_; }

    void setShape(TreeShape shape);
    void setGrouping(TreeGrouping grouping);
    void setSearch(const QString& text) {
        setOption(options_.search, text.trimmed().toStdString());
    }
    TreeOrder order() const { return order_; }
    void setOrder(TreeOrder order) { setOption(order_, order); }

    /// The events that get columns, beside the selection's own cost.
    const std::set<EventId>& events() const { return events_; }
    void showEvent(EventId event, bool shown);
    /// The one in force: the user's choice, or else the usual one.
    std::optional<SeriesRatio> ratio() const;
    void setRatio(const std::optional<SeriesRatio>& ratio);

    /// Finds the row's children, and then emits `opened`.
    void open(const QModelIndex& index, Descent descent);
    /// Emits `neighboursFound` for the latest function asked about.
    void findNeighbours(Label function);
    TableCommand command() const;
    /// Gives the expanded rows to `done`, on the GUI thread.
    void makeCsv(std::function<void(std::string)> done);

Q_SIGNALS:
    /// For a descent: the rows to expand, and the one at which it ended.
    void opened(const QModelIndexList& rows, const QModelIndex& end);
    void neighboursFound(const perfscope::TreeModel::Neighbours& neighbours);

protected:
    void refresh() override;

private:
    struct Job;
    struct Request {
        QPersistentModelIndex index;
        Descent descent = Descent::OneLevel;
    };

    void openNext();
    void insertPath(const Request& request, const OpenedPath& path);

    TreeItems items_;
    TreeOptions options_;
    TreeOrder order_;
    /// That of the rows now shown.
    TreeOrder shownOrder_;
    std::set<EventId> events_;
    /// Absent until the user has chosen.
    std::optional<std::optional<SeriesRatio>> ratio_;
    bool continues_ = false;
    std::deque<Request> requests_;
    QueryRunner opener_;
    QueryRunner neighbourFinder_;
    QueryRunner csvMaker_;
};

} // namespace perfscope
