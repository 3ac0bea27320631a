// Between the core's bytes and Qt's strings.
#pragma once

#include "core/store/trace.h"

#include <QString>

#include <filesystem>
#include <string_view>

namespace perfscope {

/// For showing, on one line: control characters and invalid bytes become U+FFFD.
QString toQString(std::string_view text);

/// "12.4 ms"; in a trace without timestamps, where time is a position, "30 positions".
QString describeRange(const Trace& trace, TimeRange range);

QString fromPath(const std::filesystem::path& path);
std::filesystem::path toPath(const QString& path);

/// A tooltip that shows `text` as it is, with its line breaks, whatever markup it holds.
QString plainToolTip(const QString& text);
/// For menus, buttons and tabs, which take "&" for a mnemonic.
QString plainMenuText(const QString& text);

} // namespace perfscope
