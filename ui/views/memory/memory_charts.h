// The charts of the Memory tab: one above another where there is room, and else one at a time.
#pragma once

#include "core/query/memory/access_tables.h"
#include "ui/models/query_model.h"

#include <QWidget>

class QTabBar;
class QVBoxLayout;

namespace perfscope {

class ElidedLabel;
class HistogramChart;

class MemoryCharts : public QWidget {
public:
    explicit MemoryCharts(Session& session, QWidget* parent = nullptr);

    bool isEmpty() const { return charts_.empty(); }
    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;

private:
    void addChart(QWidget* chart, const QString& name, const QString& title);
    void addHistogram();
    void showDistribution();
    void arrange();

    Session& session_;
    QueryModel<LatencyDistribution> distribution_;
    QVBoxLayout* layout_;
    QTabBar* switcher_;
    ElidedLabel* summary_;
    HistogramChart* histogram_ = nullptr;
    std::vector<QWidget*> charts_;
};

} // namespace perfscope
