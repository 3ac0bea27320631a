#include "ui/models/window/demos.h"

#include "ui/models/qt_text.h"

#include <QCoreApplication>
#include <QDir>

namespace perfscope {

std::vector<Demo> demosIn(const std::filesystem::path& folder) {
    std::vector<Demo> demos;
    // In reverse, which puts the real recording, "orders", before the simulated ones.
    const auto entries =
        QDir(fromPath(folder))
            .entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name | QDir::Reversed);
    for (const QFileInfo& entry : entries) {
        const QDir demo(entry.canonicalFilePath());
        const auto part = [&demo](const char* name) {
            return demo.exists(name) ? toPath(demo.filePath(name)) : std::filesystem::path();
        };
        QFile about(demo.filePath("about.txt"));
        if (!demo.exists("perf.data") || !about.open(QFile::ReadOnly)) {
            continue;
        }
        const QStringList lines = QString::fromUtf8(about.readAll()).split(u'\n');
        demos.push_back({lines.value(0),
                         lines.value(1),
                         lines.value(2).toStdString(),
                         part("perf.data"),
                         {.symfs = part("symfs"), .kallsyms = part("kallsyms")}});
    }
    return demos;
}

std::vector<Demo> bundledDemos() {
    const std::filesystem::path program = toPath(QCoreApplication::applicationDirPath());
    std::vector<Demo> demos = demosIn(program / "../share/perfscope/demos");
    return demos.empty() ? demosIn(program / "demos") : demos;
}

} // namespace perfscope
