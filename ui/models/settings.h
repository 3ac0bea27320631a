// What is remembered between runs. Until a file is attached nothing is, as `render` and tests want.
#pragma once

#include "core/symbols/symbol_options.h"

#include <QString>
#include <QStringList>
#include <QVariant>

#include <filesystem>

namespace perfscope {

/// The user's own, below XDG_CONFIG_HOME.
QString userSettingsFile();
/// An empty name detaches. A file in a later format is neither read nor written.
void attachSettings(const QString& file);

/// Invalid when there is nothing under `key`.
QVariant remembered(const QString& key);
void remember(const QString& key, const QVariant& value);

/// Absolute paths, the latest first.
QStringList recentTraces();
/// Makes it the latest, and keeps its symbol options with it.
void rememberTrace(const std::filesystem::path& trace, const SymbolOptions& symbols);
void forgetRecentTraces();

/// Those that the trace was last opened with, or else the default ones. Single files are taken
/// on the user's word, so they are dropped once the path holds another recording.
SymbolOptions rememberedSymbols(const std::filesystem::path& trace);
/// Only the two folders, which suit many traces.
SymbolOptions defaultSymbols();
void rememberDefaultSymbols(const SymbolOptions& symbols);

} // namespace perfscope
