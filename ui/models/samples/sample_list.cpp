#include "ui/models/samples/sample_list.h"

#include "core/base/output_file.h"
#include "core/query/results/row_writer.h"
#include "ui/models/qt_text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace perfscope {

SampleList::SampleList(Session& session, QObject* parent)
    : SessionModel(session, kSampleChanges | Change::Names, parent),
      finder_(session.activity()),
      chores_(session.activity()),
      saver_(session.activity()) {
    session.onChange(Change::CurrentSample, this, [this] { findCurrentRow(); });
    session.onChange(Change::Event, this, [this] {
        if (!std::ranges::contains(columnNames(), sortField_)) {
            sortField_.clear();
        }
    });
    connect(&chores_, &QueryRunner::failed, &session, &Session::reportFailure);
    connect(&saver_, &QueryRunner::failed, &session, &Session::reportFailure);
    connect(&saver_, &QueryRunner::runningChanged, this, &SampleList::savingChanged);
}

std::vector<std::string> SampleList::columnNames() const {
    const std::optional<EventId> event = session().selection().event;
    const auto chosen = chosenColumns_.find(event);
    return chosen != chosenColumns_.end() ? chosen->second : usualColumns(session().trace(), event);
}

std::vector<Field> SampleList::columns() const {
    std::vector<Field> fields;
    for (const std::string& name : columnNames()) {
        fields.push_back(session().trace().fields.require(name));
    }
    if (fields.empty()) {
        fields.push_back(session().trace().fields.require("event"));
    }
    return fields;
}

void SampleList::setColumnShown(const std::string& name, bool shown) {
    std::vector<std::string> names = columnNames();
    std::erase(names, name);
    if (shown) {
        names.push_back(name);
    }
    chosenColumns_[session().selection().event] = names;
    Q_EMIT columnsChanged();
}

void SampleList::resetColumns() {
    chosenColumns_.erase(session().selection().event);
    Q_EMIT columnsChanged();
}

void SampleList::sortBy(const std::string& field, SortOrder order) {
    sortField_ = field == "time" && order == SortOrder::Ascending ? "" : field;
    sortOrder_ = order;
    invalidate();
}

void SampleList::refresh() {
    query(
        [field = sortField_, order = sortOrder_](const Scope& now, const std::stop_token& stop) {
            return sortedSamples(now, field, order, stop);
        },
        [this](SampleRows rows) {
            releaseInBackground(
                std::make_shared<SampleRows>(std::exchange(rows_, std::move(rows))));
            findCurrentRow();
        });
}

void SampleList::findCurrentRow() {
    finder_.run(
        [rows = rows_, sample = session().currentSample()](const std::stop_token& /*stop*/) {
            return sample ? rows.rowOf(*sample) : std::nullopt;
        },
        [this](std::optional<std::size_t> row) {
            currentRow_ = row;
            Q_EMIT currentRowFound();
        });
}

void SampleList::copyRows(std::size_t begin, std::size_t end) {
    if (end - begin > kMostCopiedRows) {
        session().reportFailure(tr("At most %1 rows can be copied. Save them as CSV instead.")
                                    .arg(toQString(formatCount(kMostCopiedRows))));
        return;
    }
    chores_.run(
        [rows = SampleRows{rows_.profile, rows_.samples.part(begin, end)},
         fields = columns()](const std::stop_token& stop) {
            return QString::fromStdString(rowsAsText(rows.listed(fields, stop), {}, stop));
        },
        [this](const QString& text) { Q_EMIT copied(text); });
}

void SampleList::selectTimeOfRows(std::size_t begin, std::size_t end) {
    chores_.run(
        [rows = rows_, begin, end](const std::stop_token& /*stop*/) {
            TimeRange range{kNoTime, 0};
            for (std::size_t row = begin; row < end; ++row) {
                const Nanoseconds time = rows.profile.trace->samples.time[rows[row]];
                if (time != kNoTime) {
                    range = {std::min(range.begin, time), std::max(range.end, time + 1)};
                }
            }
            return range;
        },
        [this](TimeRange range) {
            if (range.begin == kNoTime) {
                session().announce(tr("These samples have no time."));
                return;
            }
            session().setRange(range);
            session().reveal({range});
        });
}

TableCommand SampleList::command() const {
    return TableCommand::plain({"samples"})
        .add("--fields", fmt::to_string(fmt::join(columnNames(), ",")))
        .addOrder(sortField_, sortOrder_);
}

void SampleList::saveAsCsv(const std::filesystem::path& target) {
    session().whenSettled(this, [this, target] { saveNamedRows(target); });
}

void SampleList::saveNamedRows(const std::filesystem::path& target) {
    saver_.run(
        [scope = session().scope(), field = sortField_, order = sortOrder_, fields = columns(),
         target, input = session().path()](const std::stop_token& stop) {
            const SampleRows rows = sortedSamples(scope, field, order, stop);
            OutputFile file(target, input);
            writeRows(
                rows.listed(fields, stop), {TableFormat::Csv},
                [&file](std::string_view piece) { file.write(piece); }, stop);
            file.commit();
            return rows.size();
        },
        [this, target](std::size_t count) {
            session().announce(tr("Saved %1 to %2")
                                   .arg(toQString(formatCount(count, "sample")), fromPath(target)));
        });
}

} // namespace perfscope
