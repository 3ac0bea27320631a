#include "ui/models/pivot/pivot_model.h"

#include "ui/models/qt_text.h"
#include "ui/models/result_model.h"

#include <absl/strings/strip.h>
#include <fmt/ranges.h>

namespace perfscope {
namespace {

constexpr int kNodeRole = Qt::UserRole;
constexpr std::size_t kMostPivotRows = 1000;
/// Stands for the field of whichever level, where the rows are ordered by their names.
constexpr const char* kKeyColumn = " key";

/// A weight is one of samples, and other tables have their durations.
Selection selectionFor(const std::string& table, Selection selection) {
    selection.weight = table == kSamplesTable ? selection.weight : Selection().weight;
    return selection;
}

} // namespace

ReportOptions usualPivot(const std::string& table) {
    if (table == kSamplesTable) {
        return {table, {"comm", "dso", "sym"}};
    }
    return {table, {"name", "thread", "stack"}, {}, {"duration"}};
}

struct PivotModel::Level {
    /// The key comes first.
    ResultTable table;
    /// With those that the table leaves out.
    std::size_t groupCount = 0;
    std::vector<RowLink> links;
};

struct PivotModel::Job {
    ReportOptions options;
    Arrangement order;
    PivotGroup group;

    Level operator()(const Scope& whole, const std::stop_token& stop) const {
        if (options.by.empty()) {
            return {};
        }
        Scope scope = whole.narrowed(group.condition, group.event);
        scope.selection = selectionFor(options.table, scope.selection);
        if (scope.baseline) {
            scope.baseline->selection = selectionFor(options.table, scope.baseline->selection);
        }
        ResultTable report = makeReport(scope, options, stop);
        Arrangement arrangement = order;
        // The column may have gone with a weight or a baseline.
        if (!std::ranges::contains(report.columns, order.orderedBy, &ResultColumn::name)) {
            arrangement.orderedBy.clear();
        }
        Level level{forShowing(report, arrangement), report.size()};
        std::vector<ResultColumn>& columns = level.table.columns;
        if (options.table == kSamplesTable && columns.front().name == "event") {
            std::rotate(columns.begin(), columns.begin() + 1, columns.end());
            columns.resize(
                columns.size() -
                (whole.selection.event || sampledEvents(whole.trace()).size() == 1 ? 1 : 0));
        }
        for (std::size_t position = 0; position < level.table.size(); ++position) {
            level.links.push_back(level.table.linkAt(position));
        }
        return level;
    }
};

PivotModel::PivotModel(Session& session)
    : SessionModel(session, kCostChanges), options_(usualPivot(std::string(kSamplesTable))) {}

void PivotModel::setOptions(const ReportOptions& options) {
    options_ = options;
    openers_.clear();
    items_.clear();
    invalidate();
}

void PivotModel::sortBy(int column, Qt::SortOrder order) {
    order_.orderedBy = column > 0 && column < std::ssize(columns_)
                           ? columns_[column]
                           : (column == 0 ? kKeyColumn : "");
    order_.order = order == Qt::AscendingOrder ? SortOrder::Ascending : SortOrder::Descending;
    invalidate();
}

PivotModel::Node PivotModel::nodeAt(const QModelIndex& index) const {
    const QVariant number = index.siblingAtColumn(0).data(kNodeRole);
    if (!number.isValid()) {
        return index.isValid()
                   ? nodeAt(index.parent())
                   : Node{{.event = session().selection().event, .label = "The whole selection"}};
    }
    return nodes_[number.toUInt()];
}

PivotGroup PivotModel::groupAt(const QModelIndex& index) const {
    return nodeAt(index).group;
}

PivotModel::Job PivotModel::jobFor(const Node& node) const {
    Job job{options_, order_, node.group};
    if (node.depth < options_.by.size()) {
        job.options.by = {options_.by[node.depth]};
        job.order.orderedBy =
            order_.orderedBy == kKeyColumn ? options_.by[node.depth] : order_.orderedBy;
    }
    job.options.weightIsChosen =
        options_.table == kSamplesTable && session().selection().weight != Selection().weight;
    job.order.mostRows = kMostPivotRows;
    return job;
}

TableCommand PivotModel::commandAt(const QModelIndex& index) const {
    const Job job = jobFor(nodeAt(index.parent()));
    TableCommand command{
        .words = {"report"},
        .takesTransforms = false,
        .selection = selectionFor(
            options_.table,
            session().scope().narrowed(job.group.condition, job.group.event).selection)};
    command.add("--table", options_.table == kSamplesTable ? "" : options_.table);
    for (const auto& [option, names] : {std::pair{"--by", job.options.by},
                                        {"--sum", options_.sums},
                                        {"--stats", options_.stats}}) {
        command.add(option, fmt::to_string(fmt::join(names, ",")));
    }
    return command.addOrder(job.order.orderedBy, job.order.order);
}

void PivotModel::refresh() {
    openers_.clear();
    const Node top = nodeAt({});
    query(jobFor(top), [this, top](const Level& level) {
        openers_.clear();
        items_.removeRows(0, items_.rowCount());
        nodes_.clear();
        columns_.clear();
        remark_ = level.table.remark;
        items_.setColumnCount(static_cast<int>(level.table.columns.size()));
        for (ResultColumn column : level.table.columns) {
            const int section = static_cast<int>(columns_.size());
            columns_.push_back(column.name);
            column.title =
                section == 0 ? fmt::to_string(fmt::join(options_.by, " › ")) : column.name;
            column.description = column.bars ? column.description + " in the row above"
                                             : column.name + ": " + column.description;
            // With statistics of one field only, its name in five headings would crowd out the
            // rest.
            if (section > 0 && options_.stats.size() == 1) {
                column.title =
                    std::string(absl::StripPrefix(column.title, options_.stats.front() + "."));
            }
            for (const int role : {Qt::DisplayRole, Qt::ToolTipRole, Qt::TextAlignmentRole,
                                   Qt::InitialSortOrderRole}) {
                items_.setHeaderData(section, Qt::Horizontal, headingData(column, role), role);
            }
        }
        addRows(*items_.invisibleRootItem(), top, level);
    });
}

void PivotModel::addRows(QStandardItem& parent, const Node& above, const Level& level) {
    const ResultTable& table = level.table;
    QList<QStandardItem*> reopened;
    for (std::size_t position = 0; position < table.size(); ++position) {
        QList<QStandardItem*> cells;
        for (const ResultColumn& column : table.columns) {
            cells.push_back(new QStandardItem);
            for (const int role :
                 std::array<int, 4>{Qt::DisplayRole, Qt::TextAlignmentRole, kPlainRole, kBarRole}) {
                cells.back()->setData(cellData(column, table.rowAt(position), role, 1), role);
            }
        }
        const RowLink& link = level.links[position];
        const std::string name = cells.front()->text().toStdString();
        cells.front()->setToolTip(plainToolTip(cells.front()->text()));
        cells.front()->setData(static_cast<uint>(nodes_.size()), kNodeRole);
        const Node& node =
            nodes_.emplace_back(Node{{bothFilters(above.group.condition, link.filter),
                                      link.event ? link.event : above.group.event,
                                      above.depth == 0 ? name : above.group.label + " › " + name},
                                     above.depth + 1});
        parent.appendRow(cells);
        if (node.depth < options_.by.size()) {
            cells.front()->appendRow(new QStandardItem(tr("Grouping…")));
            if (expanded_.contains(node.group.condition)) {
                reopened.push_back(cells.front());
            }
        }
    }
    if (above.depth > 0 && level.groupCount > table.size()) {
        parent.appendRow(new QStandardItem(toQString(describeCut(table.size(), level.groupCount))));
    }
    for (const QStandardItem* item : reopened) {
        Q_EMIT wantsExpanded(item->index());
    }
    Q_EMIT rowsArrived();
}

void PivotModel::expand(const QModelIndex& index) {
    Node& node = nodes_[index.data(kNodeRole).toUInt()];
    expanded_.insert(node.group.condition);
    if (std::exchange(node.isOpened, true)) {
        return;
    }
    QueryRunner& opener =
        *openers_.emplace_back(std::make_unique<QueryRunner>(session().activity()));
    connect(&opener, &QueryRunner::failed, &session(), &Session::reportFailure);
    opener.run([job = jobFor(node), scope = session().scope()](
                   const std::stop_token& stop) { return job(scope, stop); },
               [this, node, parent = items_.itemFromIndex(index)](const Level& level) {
                   parent->removeRow(0);
                   addRows(*parent, node, level);
               });
}

void PivotModel::collapse(const QModelIndex& index) {
    expanded_.erase(groupAt(index).condition);
}

} // namespace perfscope
