// A table over any number of samples. It scrolls and selects by row number, and shows one page.
#pragma once

#include "ui/models/samples/sample_list.h"
#include "ui/models/samples/sample_page.h"

#include <QKeyEvent>
#include <QMouseEvent>
#include <QResizeEvent>
#include <QScrollBar>
#include <QTableView>
#include <QWheelEvent>
#include <QWidget>

namespace perfscope {

class SampleTableView : public QTableView {
    Q_OBJECT

public:
    /// `scrollBar` takes the place of its own vertical one.
    SampleTableView(SampleList& list, QScrollBar& scrollBar, QWidget* parent = nullptr);

    const SamplePage& page() const { return page_; }
    /// The selected rows are [first, second).
    std::pair<std::size_t, std::size_t> selectedRange() const;

Q_SIGNALS:
    /// By a double click or Enter.
    void sampleActivated(perfscope::SampleIndex sample);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    struct RowSelection {
        std::size_t anchor = 0;
        std::size_t current = 0;
    };

    void takeRows();
    void takePage(bool hasOtherColumns);
    void requestPage();
    void followCurrentSample();
    void moveTo(std::int64_t row, bool extends);
    void showSelection();
    void showSortOrder();
    void sortBySection(int column);
    void fitColumns();
    int wholeRowsShown() const;
    std::int64_t rowUnder(const QPoint& point) const;

    SampleList& list_;
    QScrollBar& scrollBar_;
    SamplePage page_;
    /// What the scroll position and the selection refer to.
    std::weak_ptr<const SharedSamples> shownSamples_;
    std::optional<RowSelection> selection_;
    bool needsFit_ = true;
};

} // namespace perfscope
