// The right of the Pivot tab: how a field is distributed in one group, and the group's rows.
#pragma once

#include "core/query/statistics/distribution.h"
#include "ui/models/pivot/pivot_model.h"
#include "ui/models/query_model.h"
#include "ui/views/charts/histogram_chart.h"
#include "ui/views/common/result_view.h"
#include "ui/views/common/widgets.h"

class QComboBox;
class QStackedWidget;
class QTabBar;

namespace perfscope {

class PivotDetails : public QWidget {
public:
    explicit PivotDetails(Session& session);

    void showGroup(const Table& table, const PivotGroup& group);
    void showRows();

private:
    void listFields();
    void request();
    void showDistribution();
    std::vector<std::string> listedFields() const;
    std::string conditionOfRows() const;

    Session& session_;
    const Table* table_ = nullptr;
    PivotGroup group_;
    /// Of the histogram's field; the list has only the rows with these.
    std::optional<ValueRange> values_;
    QueryModel<Distribution> distribution_;
    QueryModel<ResultTable> rows_;
    QTabBar* pageBar_;
    QStackedWidget* pages_;
    QComboBox* field_;
    ElidedLabel* caption_;
    HistogramChart* histogram_ = nullptr;
    ResultView* list_;
};

} // namespace perfscope
