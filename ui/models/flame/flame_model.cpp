#include "ui/models/flame/flame_model.h"

#include <algorithm>
#include <utility>

namespace perfscope {

/// Brings a result up to date, and keeps the parts of it that still hold.
struct FlameModel::Job {
    Result last;
    bool keepsCosts = false;
    FlameRequest request;
    std::string search;
    CompareBy compareBy = CompareBy::Share;

    Result operator()(const Snapshot& snapshot, const std::stop_token& stop) const {
        Result result = keepsCosts ? last : Result{};
        if (!result.costs) {
            result.costs = std::make_shared<const CallCosts>(
                callCostsOf(snapshot, CostSplit::ByStack, WithBaseline::Yes, stop));
        }
        updateGraph(result, stop);
        updateMatches(result, stop);
        if (result.costs->baseline() != nullptr &&
            (!result.changes || result.changes->by != compareBy)) {
            result.changes = std::make_shared<const Changes>(
                Changes{compareBy, changeTable(result.costs, compareBy, stop)});
        }
        return result;
    }

    void updateGraph(Result& result, const std::stop_token& stop) const {
        FlameRequest wanted = request;
        if (last.costs && !numbersAlike(last.costs->labels(), result.costs->labels())) {
            wanted.zoom.clear();
        }
        if (result.costs->baseline() == nullptr) {
            wanted.widths = Side::Current;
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

void FlameModel::fitWidth(int pixels) {
    // In steps, so that dragging the window's edge does not start a query for every pixel.
    constexpr std::uint32_t kStep = 1000;
    const std::uint32_t needed = (static_cast<std::uint32_t>(pixels) / kStep + 1) * kStep;
    setOption(request_.resolution, std::max(request_.resolution, needed));
}

void FlameModel::refresh() {
    query(Job{result_, costsAreCurrent(), request_, search_, compareBy()}, [this](Result result) {
        request_.zoom = result.request.zoom;
        setCostsAreCurrent(true);
        replaceResult(std::move(result));
    });
}

void FlameModel::replaceResult(Result result) {
    releaseInBackground(std::make_shared<Result>(std::exchange(result_, std::move(result))));
}

} // namespace perfscope
