// One of the tables that `report --show` prints. It queries only while it is shown.
#pragma once

#include "ui/models/query_model.h"
#include "ui/views/common/result_view.h"

namespace perfscope {

class NamedView : public ResultView {
    Q_OBJECT

public:
    /// `title` is its accessible name, and `name` that of the NamedTable.
    NamedView(Session& session, const QString& title, std::string name, QString whenEmpty,
              Changes dependsOn);

    /// What --of would give.
    void setSubject(const std::string& subject);

Q_SIGNALS:
    void tableShown();

private:
    std::string name_;
    std::string subject_;
    QueryModel<ResultTable> model_;
};

} // namespace perfscope
