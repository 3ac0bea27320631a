#include "ui/models/tree/tree_model.h"

#include "core/query/calls/function_tables.h"
#include "core/query/calls/tree_table.h"
#include "core/query/results/row_writer.h"
#include "ui/models/result_model.h"

#include <algorithm>

namespace perfscope {
namespace {

/// The same rows under other names. One that has no counterpart gets a key that no row has.
TreeOutline renumberOutline(TreeOutline outline, const CallLabels& from, const CallLabels& to) {
    const auto isOfFunction = [](const OpenNode& node) {
        return node.key.kind == RowKind::Function;
    };
    std::vector<Label> labels;
    for (const OpenNode& node : outline) {
        if (isOfFunction(node)) {
            labels.push_back(node.key.label());
        }
    }
    const std::map<Label, Label> numbers = renumberLabels(from, labels, to);
    for (OpenNode& node : outline) {
        if (isOfFunction(node)) {
            const auto found = numbers.find(node.key.label());
            node.key.id = static_cast<std::uint32_t>(found != numbers.end() ? indexOf(found->second)
                                                                            : to.size());
        }
    }
    return outline;
}

} // namespace

struct TreeModel::Job {
    struct Result {
        std::shared_ptr<const TreeColumns> columns;
        TreeOutline outline;
        TreeOrder order;
        bool continues = false;
    };

    std::shared_ptr<const TreeColumns> last;
    TreeOutline expanded;
    bool keepsCosts = false;
    TreeOptions options;
    TreeOrder order;
    std::set<EventId> events;
    std::optional<std::optional<SeriesRatio>> ratio;

    Result operator()(const Scope& scope, const std::stop_token& stop) const {
        const bool keepsTree = keepsCosts && last->tree().options() == options;
        const auto tree = keepsTree
                              ? last->sharedTree()
                              : std::make_shared<const CallTree>(
                                    keepsCosts ? last->tree().sharedCosts()
                                               : treeCosts(scope, options.grouping, events, stop),
                                    options);
        Result result{.columns = std::make_shared<const TreeColumns>(
                          tree, ratio.value_or(usualRatio(tree->costs())), scope.compareBy)};
        const bool isSameKind = last && last->tree().options().shape == options.shape &&
                                last->tree().options().grouping == options.grouping;
        result.continues =
            isSameKind && last->tree().costs().labels().numbersLike(tree->costs().labels());
        const bool keepsOrder =
            last && order.column < last->all().size() &&
            order.column < result.columns->all().size() &&
            (order.column <= TreeColumns::kMainCost + 1 ||
             last->all()[order.column].title == result.columns->all()[order.column].title);
        result.order = keepsOrder ? order : TreeOrder{};

        TreeOutline wanted = isSameKind ? expanded : TreeOutline();
        if (isSameKind && !result.continues) {
            wanted = renumberOutline(std::move(wanted), last->tree().costs().labels(),
                                     tree->costs().labels());
        }
        for (OpenNode& node : wanted) {
            node.level = keepsTree ? node.level : nullptr;
        }
        result.outline = openOutline(*result.columns, result.order, wanted, stop);
        return result;
    }
};

TreeModel::TreeModel(Session& session, QObject* parent)
    : CallModel(session, parent),
      events_(usualTreeEvents(session.trace())),
      opener_(session.activity()),
      neighbourFinder_(session.activity()),
      csvMaker_(session.activity()) {
    for (QueryRunner* runner : {&opener_, &neighbourFinder_, &csvMaker_}) {
        connect(runner, &QueryRunner::failed, &session, &Session::reportFailure);
    }
    connect(&opener_, &QueryRunner::failed, this, [this] { requests_.clear(); });
}

void TreeModel::setShape(TreeShape shape) {
    setOption(options_.shape, shape);
    setOrder({});
}

void TreeModel::setGrouping(TreeGrouping grouping) {
    setCostsAreCurrent(costsAreCurrent() && grouping == options_.grouping);
    setOption(options_.grouping, grouping);
}

void TreeModel::showEvent(EventId event, bool shown) {
    if (shown) {
        events_.insert(event);
    } else {
        events_.erase(event);
    }
    setCostsAreCurrent(false);
    invalidate();
}

std::optional<SeriesRatio> TreeModel::ratio() const {
    return ratio_.value_or(tree() != nullptr ? usualRatio(tree()->costs()) : std::nullopt);
}

void TreeModel::setRatio(const std::optional<SeriesRatio>& ratio) {
    ratio_.emplace(ratio);
    invalidate();
}

void TreeModel::refresh() {
    query(Job{items_.columns(), items_.expandedOutline(), costsAreCurrent(), options_, order_,
              events_, ratio_},
          [this](Job::Result result) {
              opener_.cancel();
              neighbourFinder_.cancel();
              requests_.clear();
              setCostsAreCurrent(true);
              order_ = shownOrder_ = result.order;
              continues_ = result.continues;
              items_.reset(std::move(result.columns), result.outline);
          });
}

void TreeModel::open(const QModelIndex& index, Descent descent) {
    const std::optional<TreeItems::Row> row = items_.rowAt(index);
    const QModelIndex first = index.siblingAtColumn(0);
    if (!row || !items_.hasChildren(first) ||
        (descent == Descent::OneLevel && items_.knowsChildrenOf(first))) {
        return;
    }
    requests_.push_back({first, descent});
    if (requests_.size() == 1) {
        openNext();
    }
}

void TreeModel::openNext() {
    const Request& request = requests_.front();
    opener_.run(
        [columns = items_.columns(), order = shownOrder_, row = *items_.rowAt(request.index),
         descent = request.descent](const std::stop_token& stop) {
            return openPath(*columns, order, *row.level, row.row, descent, stop);
        },
        [this](const OpenedPath& path) {
            // It stays in the queue meanwhile, so that a request that this causes waits its turn.
            insertPath(Request(requests_.front()), path);
            requests_.pop_front();
            if (!requests_.empty()) {
                openNext();
            }
        });
}

void TreeModel::insertPath(const Request& request, const OpenedPath& path) {
    QModelIndexList rows;
    for (const OpenNode& node : path.nodes) {
        rows.push_back(rows.isEmpty() ? QModelIndex(request.index)
                                      : items_.reveal(rows.back(), node.key));
        items_.addChildren(rows.back(), node);
    }
    if (request.descent == Descent::HottestPath) {
        const QModelIndex end =
            path.lastRow ? items_.reveal(rows.back(), path.nodes.back().level->keyOf(*path.lastRow))
                         : rows.back();
        Q_EMIT opened(rows, end);
    }
}

void TreeModel::findNeighbours(Label function) {
    neighbourFinder_.run(
        [tree = items_.columns()->sharedTree(), function](const std::stop_token& stop) {
            return Neighbours{
                forShowing(neighbourTable(*tree, tree->callersOf(function, stop), "Called by")),
                forShowing(neighbourTable(*tree, tree->calleesOf(function, stop), "Calls")),
                tree->costs().labels().name(function)};
        },
        [this](const Neighbours& neighbours) { Q_EMIT neighboursFound(neighbours); });
}

TableCommand TreeModel::command() const {
    TableCommand command{
        {"report", "--show", std::string(kTreeShapeNames[indexOf(options_.shape)])}};
    if (options_.grouping != TreeGrouping::None) {
        command.add("--of", std::string(kTreeGroupingNames[indexOf(options_.grouping)]));
    }
    command.add("--search", options_.search);
    if (tree() != nullptr && shownOrder_ != TreeOrder()) {
        command.addOrder(items_.columns()->all()[shownOrder_.column].title, shownOrder_.direction);
    }
    if (events_ != usualTreeEvents(session().trace()) || ratio_) {
        command.omitted.emplace_back("the choice of columns");
    }
    return command;
}

void TreeModel::makeCsv(std::function<void(std::string)> done) {
    if (tree() != nullptr) {
        csvMaker_.run(
            [columns = items_.columns(),
             outline = items_.expandedOutline()](const std::stop_token& stop) {
                return rowsAsText(tableOfOutline(columns, outline), {TableFormat::Csv}, stop);
            },
            std::move(done));
    }
}

} // namespace perfscope
