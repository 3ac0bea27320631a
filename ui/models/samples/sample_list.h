// The state of the Samples tab: its columns, and the selection's samples in the chosen order.
#pragma once

#include "core/query/results/ordering.h"
#include "ui/models/samples/sample_rows.h"
#include "ui/models/session_model.h"
#include "ui/models/window/command_line.h"

#include <filesystem>
#include <map>

namespace perfscope {

class SampleList : public SessionModel {
    Q_OBJECT

public:
    /// More than this belongs in a file, not on the clipboard.
    static constexpr std::size_t kMostCopiedRows = 100'000;

    explicit SampleList(Session& session, QObject* parent = nullptr);

    const SampleRows& rows() const { return rows_; }
    /// The row of the session's current sample, if the rows hold it.
    std::optional<std::size_t> currentRow() const { return currentRow_; }

    /// Each event has its own. Never empty.
    std::vector<Field> columns() const;
    void setColumnShown(const std::string& name, bool shown);
    void resetColumns();

    /// Empty for time order.
    const std::string& sortField() const { return sortField_; }
    SortOrder sortOrder() const { return sortOrder_; }
    void sortBy(const std::string& field, SortOrder order);

    /// These work on the rows [begin, end), in the background.
    void copyRows(std::size_t begin, std::size_t end);
    void selectTimeOfRows(std::size_t begin, std::size_t end);

    TableCommand command() const;
    /// It waits for the last names, which bring the lines and the inlined functions.
    void saveAsCsv(const std::filesystem::path& target);
    bool isSaving() const { return saver_.isRunning(); }
    void cancelSaving() { saver_.cancel(); }

Q_SIGNALS:
    void columnsChanged();
    void currentRowFound();
    void copied(const QString& text);
    void savingChanged();

private:
    void refresh() override;
    void findCurrentRow();
    void saveNamedRows(const std::filesystem::path& target);
    std::vector<std::string> columnNames() const;

    SampleRows rows_;
    std::optional<std::size_t> currentRow_;
    std::map<std::optional<EventId>, std::vector<std::string>> chosenColumns_;
    std::string sortField_;
    SortOrder sortOrder_ = SortOrder::Ascending;
    QueryRunner finder_;
    QueryRunner chores_;
    QueryRunner saver_;
};

} // namespace perfscope
