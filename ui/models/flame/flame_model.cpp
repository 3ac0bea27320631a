#include "ui/models/flame/flame_model.h"

#include "core/query/calls/function_tables.h"
#include "ui/models/result_model.h"

#include <algorithm>
#include <utility>

namespace perfscope {
namespace {

/// The widest box of `label` that `caller` calls, directly or through inlined functions.
const FlameBox* calleeThroughInlined(const FlameGraph& graph, const FlameBox& caller, Label label) {
    const FlameBox* widest = nullptr;
    std::vector<const FlameBox*> open{&caller};
    while (!open.empty()) {
        const FlameBox& box = *open.back();
        open.pop_back();
        for (const FlameBox& child : graph.childrenOf(box)) {
            if (child.label == label) {
                widest = widest == nullptr || child.width > widest->width ? &child : widest;
            } else if (graph.labels().isInlined(child.label)) {
                open.push_back(&child);
            }
        }
    }
    return widest;
}

/// As much of a zoom path as can be found under other names, which may add inlined frames to it.
std::vector<Label> findZoomAgain(const CallLabels& old,
                                 const std::shared_ptr<const CallCosts>& costs,
                                 FlameRequest request, const std::stop_token& stop) {
    const std::vector<Label> path = std::exchange(request.zoom, {});
    const std::map<Label, Label> numbers = renumberLabels(old, path, costs->labels());
    // A box too narrow for one graph is in the next, which is zoomed to its caller.
    for (auto step = path.begin(); step != path.end() && numbers.contains(*step);) {
        const FlameGraph graph(costs, request, stop);
        const FlameBox* box = &graph.zoomed();
        for (; step != path.end() && numbers.contains(*step); ++step) {
            const FlameBox* callee = calleeThroughInlined(graph, *box, numbers.at(*step));
            if (callee == nullptr) {
                break;
            }
            box = callee;
        }
        if (box == &graph.zoomed()) {
            break;
        }
        request.zoom = graph.pathTo(*box);
    }
    return request.zoom;
}

} // namespace

/// Brings a result up to date, and keeps the parts of it that still hold.
struct FlameModel::Job {
    Result last;
    bool keepsCosts = false;
    FlameRequest request;
    std::string search;

    std::optional<Selection> narrowed;

    Result operator()(Scope scope, const std::stop_token& stop) const {
        if (narrowed) {
            scope = {scope.profile, *narrowed, scope.shape};
        }
        Result result = keepsCosts ? last : Result{};
        if (!result.costs) {
            result.costs = std::make_shared<const CallCosts>(
                callCostsOf(scope, splitFor(scope.shape.group), WithBaseline::Yes, stop));
        }
        updateGraph(result, stop);
        updateMatches(result, stop);
        if (result.costs->baseline() != nullptr && !result.changes) {
            result.changes = std::make_shared<const ResultTable>(
                forShowing(changedFunctions(result.costs, scope.compareBy, stop)));
        }
        return result;
    }

    void updateGraph(Result& result, const std::stop_token& stop) const {
        FlameRequest wanted = request;
        if (result.costs->baseline() == nullptr) {
            wanted.widths = Side::Current;
        }
        if (last.costs && !last.costs->labels().numbersLike(result.costs->labels())) {
            wanted.zoom = findZoomAgain(last.costs->labels(), result.costs, wanted, stop);
        }
        if (!result.graph || result.request != wanted) {
            result.request = wanted;
            result.graph = std::make_shared<const FlameGraph>(result.costs, wanted, stop);
        }
    }

    void updateMatches(Result& result, const std::stop_token& stop) const {
        if (search.empty()) {
            result.matches = nullptr;
        } else if (!result.matches || result.matches->search != search) {
            Matches matches{search, result.costs->labels().matching(search)};
            matches.cost =
                costThrough(*result.costs->paths, result.costs->current(), matches.labels, stop);
            result.matches = std::make_shared<const Matches>(std::move(matches));
        }
    }
};

FlameModel::~FlameModel() {
    replaceResult({});
}

void FlameModel::setInverted(bool inverted) {
    if (inverted != request_.inverted) {
        request_.zoom.clear();
    }
    setOption(request_.inverted, inverted);
}

void FlameModel::narrowTo(const std::string& within, const std::string& weight) {
    const std::optional<Selection> selection = Selection{.weight = weight, .within = within};
    setCostsAreCurrent(costsAreCurrent() && selection == narrowed_);
    setOption(narrowed_, selection);
}

void FlameModel::fitWidth(int pixels) {
    // In steps, so that dragging the window's edge does not start a query for every pixel.
    constexpr std::uint32_t kStep = 1000;
    const std::uint32_t needed = (static_cast<std::uint32_t>(pixels) / kStep + 1) * kStep;
    setOption(request_.resolution, std::max(request_.resolution, needed));
}

void FlameModel::refresh() {
    query(Job{result_, costsAreCurrent(), request_, search_, narrowed_}, [this](Result result) {
        request_.zoom = result.request.zoom;
        setCostsAreCurrent(true);
        replaceResult(std::move(result));
    });
}

void FlameModel::replaceResult(Result result) {
    releaseInBackground(std::make_shared<Result>(std::exchange(result_, std::move(result))));
}

} // namespace perfscope
