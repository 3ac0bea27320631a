#include "ui/models/settings.h"

#include "ui/models/qt_text.h"

#include <QDateTime>
#include <QFileInfo>
#include <QSettings>
#include <QStandardPaths>
#include <QVariantList>
#include <QVariantMap>

#include <memory>

namespace perfscope {
namespace {

constexpr int kSettingsFormat = 1;
constexpr qsizetype kMostRecentTraces = 10;
constexpr auto kTracesKey = "traces/recent";
constexpr auto kDefaultSymbolsKey = "symbols/default";

std::unique_ptr<QSettings>& attachedSettings() {
    static std::unique_ptr<QSettings> settings;
    return settings;
}

QString absoluteName(const std::filesystem::path& path) {
    return path.empty() ? QString() : QFileInfo(fromPath(path)).absoluteFilePath();
}

qint64 modificationTime(const std::filesystem::path& path) {
    return QFileInfo(fromPath(path)).lastModified().toMSecsSinceEpoch();
}

QVariantMap folderSettings(const SymbolOptions& symbols) {
    return {{"symfs", absoluteName(symbols.symfs)},
            {"buildIds", absoluteName(symbols.buildIdDirectory)}};
}

SymbolOptions foldersFrom(const QVariantMap& entry) {
    return {.symfs = toPath(entry["symfs"].toString()),
            .buildIdDirectory = toPath(entry["buildIds"].toString())};
}

} // namespace

QString userSettingsFile() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) +
           "/perfscope/perfscope.ini";
}

void attachSettings(const QString& file) {
    std::unique_ptr<QSettings>& settings = attachedSettings();
    settings = file.isEmpty() ? nullptr : std::make_unique<QSettings>(file, QSettings::IniFormat);
    if (remembered("format").toInt() > kSettingsFormat) {
        settings.reset();
    }
    remember("format", kSettingsFormat);
}

QVariant remembered(const QString& key) {
    return attachedSettings() ? attachedSettings()->value(key) : QVariant();
}

void remember(const QString& key, const QVariant& value) {
    if (attachedSettings()) {
        attachedSettings()->setValue(key, value);
    }
}

QStringList recentTraces() {
    QStringList paths;
    for (const QVariant& entry : remembered(kTracesKey).toList()) {
        paths.push_back(entry.toMap().value("path").toString());
    }
    return paths;
}

void rememberTrace(const std::filesystem::path& trace, const SymbolOptions& symbols) {
    QVariantMap located;
    for (const auto& [recorded, file] : symbols.located) {
        located[fromPath(recorded)] = absoluteName(file);
    }
    QVariantMap entry = folderSettings(symbols);
    entry.insert({{"path", absoluteName(trace)},
                  {"modified", modificationTime(trace)},
                  {"hasSymbols",
                   SymbolOptions{symbols.symfs, symbols.kallsyms, symbols.vmlinux,
                                 symbols.buildIdDirectory, symbols.located} != SymbolOptions()},
                  {"kallsyms", absoluteName(symbols.kallsyms)},
                  {"vmlinux", absoluteName(symbols.vmlinux)},
                  {"located", located}});
    QVariantList entries = remembered(kTracesKey).toList();
    entries.removeIf(
        [&](const QVariant& old) { return old.toMap().value("path") == entry["path"]; });
    entries.prepend(entry);
    remember(kTracesKey, entries.mid(0, kMostRecentTraces));
}

void forgetRecentTraces() {
    remember(kTracesKey, QVariantList());
}

SymbolOptions rememberedSymbols(const std::filesystem::path& trace) {
    const QVariantMap entry =
        remembered(kTracesKey).toList().value(recentTraces().indexOf(absoluteName(trace))).toMap();
    if (!entry["hasSymbols"].toBool()) {
        return defaultSymbols();
    }
    SymbolOptions symbols = foldersFrom(entry);
    if (entry["modified"].toLongLong() == modificationTime(trace)) {
        symbols.kallsyms = toPath(entry["kallsyms"].toString());
        symbols.vmlinux = toPath(entry["vmlinux"].toString());
        const QVariantMap located = entry["located"].toMap();
        for (const auto& [recorded, file] : located.asKeyValueRange()) {
            symbols.located[toPath(recorded)] = toPath(file.toString());
        }
    }
    // A file that has gone must not keep the trace from opening.
    for (auto* path :
         {&symbols.symfs, &symbols.buildIdDirectory, &symbols.kallsyms, &symbols.vmlinux}) {
        if (!QFileInfo::exists(fromPath(*path))) {
            path->clear();
        }
    }
    std::erase_if(symbols.located,
                  [](const auto& pair) { return !QFileInfo::exists(fromPath(pair.second)); });
    return symbols;
}

SymbolOptions defaultSymbols() {
    return foldersFrom(remembered(kDefaultSymbolsKey).toMap());
}

void rememberDefaultSymbols(const SymbolOptions& symbols) {
    remember(kDefaultSymbolsKey, folderSettings(symbols));
}

} // namespace perfscope
