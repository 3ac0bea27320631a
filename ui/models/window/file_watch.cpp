#include "ui/models/window/file_watch.h"

#include <sys/stat.h>

#include <chrono>

namespace perfscope {

FileWatch::FileWatch(Session& session, QObject* parent) : QObject(parent), session_(session) {
    connect(&session, &Session::loadingChanged, this, &FileWatch::followSource);
    connect(&timer_, &QTimer::timeout, this, &FileWatch::check);
    timer_.start(std::chrono::seconds(1));
    followSource();
}

std::optional<FileWatch::Stamp> FileWatch::stampOf(const std::filesystem::path& path) {
    std::optional<Stamp> stamp;
    const auto add = [&stamp](const std::filesystem::path& part) {
        struct stat status{};
        if (::stat(part.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
            stamp = stamp.value_or(Stamp());
            stamp->inode += status.st_ino;
            stamp->size += status.st_size;
            stamp->modified +=
                status.st_mtim.tv_sec * kNanosecondsPerSecond + status.st_mtim.tv_nsec;
        }
    };
    add(path);
    std::error_code error;
    for (std::filesystem::directory_iterator part(path, error), end; !error && part != end;
         part.increment(error)) {
        if (part->path().stem() == "data") {
            add(part->path());
        }
    }
    return stamp;
}

void FileWatch::followSource() {
    if (source_ == session_.source()) {
        return;
    }
    source_ = session_.source();
    opened_ = session_.path() == "-" ? std::nullopt : stampOf(session_.path());
    setState(FileState::Unchanged);
}

void FileWatch::check() {
    if (!opened_ || !session_.hasTrace()) {
        return;
    }
    const std::optional<Stamp> now = stampOf(session_.path());
    if (!now) {
        setState(FileState::Deleted);
    } else if (*now == *opened_) {
        setState(FileState::Unchanged);
    } else {
        const bool grew = now->inode == opened_->inode && now->size > opened_->size;
        setState(grew ? FileState::Grown : FileState::Changed);
    }
}

void FileWatch::setState(FileState state) {
    if (std::exchange(state_, state) != state) {
        Q_EMIT stateChanged();
    }
}

} // namespace perfscope
