// The flame graph of the selection, with its zoom, its search and its comparison.
#pragma once

#include "core/query/calls/flame_graph.h"
#include "ui/models/calls/call_model.h"

namespace perfscope {

class FlameModel : public CallModel {
    Q_OBJECT

public:
    struct Matches {
        std::string search;
        LabelSet labels;
        /// Of the stacks that hold any of them, whether or not their boxes are wide enough to see.
        std::uint64_t cost = 0;
    };
    using CallModel::CallModel;
    ~FlameModel() override;

    /// Null before the first result.
    const FlameGraph* graph() const { return result_.graph.get(); }
    /// Null without a search.
    const Matches* matches() const { return result_.matches.get(); }
    /// Null without a baseline.
    const std::shared_ptr<const ResultTable>& changes() const { return result_.changes; }

    bool isInverted() const { return request_.inverted; }
    void setInverted(bool inverted);
    /// `path` is one of the present graph. An empty one shows everything.
    void zoomTo(const std::vector<Label>& path) { setOption(request_.zoom, path); }
    void setSearch(const QString& text) { setOption(search_, text.trimmed().toStdString()); }
    /// The baseline's widths show what vanished. Without a baseline this has no effect.
    void setWidths(Side side) { setOption(request_.widths, side); }
    /// Shows these spans by this weight, in place of the session's, and no baseline.
    void narrowTo(const std::string& within, const std::string& weight);
    /// Makes sure that no box of a pixel or more is left out.
    void fitWidth(int pixels);

protected:
    void refresh() override;

private:
    struct Result {
        std::shared_ptr<const CallCosts> costs;
        FlameRequest request;
        std::shared_ptr<const FlameGraph> graph;
        std::shared_ptr<const Matches> matches;
        std::shared_ptr<const ResultTable> changes;
    };
    struct Job;

    void replaceResult(Result result);

    FlameRequest request_;
    std::string search_;
    Result result_;
    std::optional<Selection> narrowed_;
};

} // namespace perfscope
