// Loads and names one trace off the GUI thread, and publishes it at each depth of naming.
#pragma once

#include "core/load/loader.h"
#include "ui/models/query_runner.h"

#include <QObject>

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

namespace perfscope {

class TraceSource : public QObject {
    Q_OBJECT

public:
    /// Starts at once. The trace is published unnamed, and then at each of `depths`. Those after
    /// the first wait until `activity` is idle, so that they do not delay the first picture.
    TraceSource(Activity& activity, std::filesystem::path path, LoadOptions options,
                std::vector<NameDepth> depths);
    ~TraceSource() override;

    const std::filesystem::path& path() const { return path_; }
    const LoadOptions& options() const { return options_; }
    /// Absent until the records are read.
    const std::optional<Profile>& profile() const { return profile_; }

    bool isWorking() const { return runner_.isRunning() || nextDepth_ < depths_.size(); }
    /// Whether the first names are still to come.
    bool awaitsNames() const;
    Progress::State progress() const { return progress_->state(); }

    /// Names the loaded trace again, from other files.
    void rename(const SymbolOptions& symbols);
    /// What is published stays.
    void cancel();

Q_SIGNALS:
    void published();
    void failed(const QString& message);
    /// isWorking may have changed.
    void workChanged();

private:
    struct Step {
        LoadedTrace loaded;
        Profile profile;
    };

    void runStep(std::function<Step(Progress&)> step);
    void publish(Step step);
    void nameFurther();

    std::filesystem::path path_;
    LoadOptions options_;
    /// Differs from the options' while a renaming is under way.
    SymbolOptions wantedSymbols_;
    std::vector<NameDepth> depths_;
    std::size_t nextDepth_ = 0;
    LoadedTrace loaded_;
    std::optional<Profile> profile_;
    std::shared_ptr<Progress> progress_;
    QueryRunner runner_;
};

} // namespace perfscope
