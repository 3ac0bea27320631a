// What the models of the flame graph and the trees share: the session's costs by call path.
#pragma once

#include "core/query/calls/call_costs.h"
#include "core/query/calls/comparison.h"
#include "ui/models/session_model.h"

#include <map>
#include <memory>
#include <span>

namespace perfscope {

class CallModel : public SessionModel {
    Q_OBJECT

public:
    explicit CallModel(Session& session, QObject* parent = nullptr);

    CompareBy compareBy() const { return session().compareBy(); }

protected:
    template <typename Value>
    void setOption(Value& option, const Value& value) {
        if (option != value) {
            option = value;
            invalidate();
        }
    }

    /// Whether the costs of the last result are those of the session as it is now.
    bool costsAreCurrent() const { return costsAreCurrent_; }
    void setCostsAreCurrent(bool current) { costsAreCurrent_ = current; }

private:
    bool costsAreCurrent_ = false;
};

/// What the `wanted` labels of `from` are in `to`, by name and binary. Those that it lacks are left
/// out. Call it off the GUI thread.
std::map<Label, Label> renumberLabels(const CallLabels& from, std::span<const Label> wanted,
                                      const CallLabels& to);

FunctionKey functionKey(const CallLabels& labels, Label label);
bool isFunction(const CallLabels& labels, Label label, const FunctionKey& key);

/// The total, what the transforms left of it, and the weighting's remark.
QString summarizeCosts(const CallCosts& costs, CompareBy by);
/// Why there is nothing to show; empty when there is something.
QString explainNoCosts(const CostSeries& series);

} // namespace perfscope
