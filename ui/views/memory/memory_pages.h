// The pages of tables on the right of the Memory tab.
#pragma once

#include "ui/models/memory/memory_model.h"
#include "ui/views/memory/linked_view.h"

class QComboBox;

namespace perfscope {

class ElidedLabel;

using ContentionModel = MemoryModel<ContentionTables>;

class BreakdownPage : public QWidget {
public:
    explicit BreakdownPage(Session& session);

protected:
    void changeEvent(QEvent* event) override;

private:
    void request();
    void showTable();

    MemoryModel<LinkedTable> model_;
    QComboBox* grouping_;
    ElidedLabel* remark_;
    LinkedView* view_;
};

class ContentionPage : public QWidget {
public:
    /// The findings need the model too, so it is not the page's own.
    explicit ContentionPage(ContentionModel& model);

private:
    void showLines();
    void showAccesses(std::size_t line);

    ContentionModel& model_;
    LinkedView* lines_;
    ElidedLabel* caption_;
    LinkedView* accesses_;
};

class AbortPage : public LinkedView {
public:
    explicit AbortPage(Session& session);

private:
    MemoryModel<LinkedTable> model_;
};

} // namespace perfscope
