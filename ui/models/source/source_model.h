// What the Source tab shows: the current function, or else the hottest, under the current weight.
#pragma once

#include "core/query/source/annotation.h"
#include "ui/models/session_model.h"

namespace perfscope {

struct FunctionEntry {
    FunctionKey key;
    /// Its share of the selection, short name and binary.
    QString title;
};

struct SourceResult {
    /// The hottest functions. The one that is shown is among them, at `shownEntry`.
    std::vector<FunctionEntry> entries;
    int shownEntry = -1;
    /// Null when there is nothing to show; `remark` then says why.
    std::shared_ptr<const Annotation> annotation;
    std::string remark;
};

class SourceModel : public SessionModel {
    Q_OBJECT

public:
    explicit SourceModel(Session& session, QObject* parent = nullptr);

    const SourceResult& result() const { return result_; }
    /// It is searched before those added earlier.
    void addSourceFolder(const std::filesystem::path& folder);

protected:
    void refresh() override;

private:
    SourceResult result_;
    std::vector<std::filesystem::path> folders_;
};

} // namespace perfscope
