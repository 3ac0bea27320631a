// A table of code with its costs: the source pane and the disassembly pane alike.
#pragma once

#include "ui/models/session.h"
#include "ui/models/source/listing_model.h"

#include <QTableView>

namespace perfscope {

class ListingView : public QTableView {
    Q_OBJECT

public:
    /// `name` is its accessible name and its object name.
    ListingView(Session& session, ListingModel& listing, const QString& name, QWidget* parent);

    /// Selects the row and brings it into view, without a signal. -1 selects none.
    void pointAt(int row);
    /// Chooses the next row in the order of falling cost, or the one before with a step of -1.
    void chooseByCost(int step);
    void fitColumns();

Q_SIGNALS:
    /// By a click or a key.
    void rowChosen(int row);

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void centreCurrentRow();
    void stretchText();

    ListingModel& listing_;
    int textWidth_ = 0;
    bool isPointing_ = false;
};

} // namespace perfscope
