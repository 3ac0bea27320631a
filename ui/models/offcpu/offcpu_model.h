// What the Off-CPU tab shows of the selection.
#pragma once

#include "ui/models/offcpu/wait_tables.h"
#include "ui/models/session_model.h"

namespace perfscope {

struct OffCpuReport {
    /// The totals, in a sentence.
    std::string headline;
    /// What the numbers leave out, and how to record it; may be empty.
    std::string caveat;

    /// Each table has a row for each entry of the list before it.
    std::vector<WaitPlace> places;
    ResultTable placeTable;
    std::vector<ThreadId> threads;
    ResultTable threadTable;
    WaitLengths lengths;
    ResultTable longestTable;
};

class OffCpuModel : public SessionModel {
    Q_OBJECT

public:
    explicit OffCpuModel(Session& session, QObject* parent = nullptr);

    const OffCpuReport& report() const { return report_; }

    /// Limits the list of the longest waits to these lengths.
    void setListedLengths(std::optional<ValueRange> lengths);
    std::optional<ValueRange> listedLengths() const { return listed_; }

protected:
    void refresh() override;

private:
    OffCpuReport report_;
    std::optional<ValueRange> listed_;
};

} // namespace perfscope
