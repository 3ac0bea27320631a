// Notices when the open trace's file is written to, replaced or deleted.
#pragma once

#include "ui/models/session.h"

#include <QObject>
#include <QTimer>

#include <cstdint>
#include <optional>

namespace perfscope {

enum class FileState { Unchanged, Grown, Changed, Deleted };

/// It looks once a second, which unlike inotify also works on network file systems.
class FileWatch : public QObject {
    Q_OBJECT

public:
    explicit FileWatch(Session& session, QObject* parent = nullptr);

    FileState state() const { return state_; }
    void check();

Q_SIGNALS:
    void stateChanged();

private:
    /// Sums over the parts of a directory.
    struct Stamp {
        std::uint64_t inode = 0;
        std::uint64_t size = 0;
        std::uint64_t modified = 0;

        bool operator==(const Stamp&) const = default;
    };

    static std::optional<Stamp> stampOf(const std::filesystem::path& path);
    void followSource();
    void setState(FileState state);

    Session& session_;
    QPointer<const TraceSource> source_;
    std::optional<Stamp> opened_;
    FileState state_ = FileState::Unchanged;
    QTimer timer_;
};

} // namespace perfscope
