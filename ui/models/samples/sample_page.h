// The rows of the Samples tab that are on the screen. Qt's views keep some bytes for each row of
// their model and count pixels in an int, so they are never shown the millions of others.
#pragma once

#include "ui/models/query_runner.h"
#include "ui/models/samples/sample_rows.h"

#include <QAbstractTableModel>

namespace perfscope {

class SamplePage : public QAbstractTableModel {
    Q_OBJECT

public:
    explicit SamplePage(Activity& activity, QObject* parent = nullptr);

    /// Some fields are read from the file, so the old page stays until this one is ready.
    void request(const SampleRows& rows, const std::vector<Field>& fields, std::size_t first,
                 std::size_t count);

    /// The number, among all rows, of the page's first.
    std::size_t firstRow() const { return page_.first; }
    const Field& field(int column) const { return page_.fields[column]; }
    /// A filter that matches the cell's value; empty where it has none.
    std::string filterFor(const QModelIndex& index) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

Q_SIGNALS:
    void arrived(bool hasOtherColumns);

private:
    struct Cell {
        FieldValue value;
        QString text;
        /// Why a value that the sample may have could not be read.
        QString failure;
    };
    struct Page {
        Profile profile;
        std::size_t first = 0;
        std::vector<Field> fields;
        std::vector<std::vector<Cell>> columns;
    };

    static std::vector<Cell> readCells(const Profile& profile, const Field& field,
                                       std::span<const SampleIndex> samples);
    void take(Page page);

    QueryRunner runner_;
    Page page_;
};

} // namespace perfscope
