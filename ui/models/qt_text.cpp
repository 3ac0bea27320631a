#include "ui/models/qt_text.h"

#include <QFile>

namespace perfscope {

QString toQString(std::string_view text) {
    QString result = QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
    for (QChar& character : result) {
        if (character.category() == QChar::Other_Control) {
            character = QChar::ReplacementCharacter;
        }
    }
    return result;
}

QString describeRange(const Trace& trace, TimeRange range) {
    const Nanoseconds length = range.overlap(trace.span);
    return toQString(trace.hasTime ? formatDuration(length) : formatCount(length, "position"));
}

QString fromPath(const std::filesystem::path& path) {
    return QFile::decodeName(path.c_str());
}

std::filesystem::path toPath(const QString& path) {
    return QFile::encodeName(path).toStdString();
}

QString plainToolTip(const QString& text) {
    constexpr qsizetype kLongestUnwrappedLine = 100;
    if (text.isEmpty()) {
        return {};
    }
    bool wraps = false;
    for (const QStringView line : QStringView(text).split(u'\n')) {
        wraps = wraps || line.size() > kLongestUnwrappedLine;
    }
    return QStringLiteral("<p style='white-space:%1'>%2</p>")
        .arg(QLatin1String(wraps ? "pre-wrap" : "pre"), text.toHtmlEscaped());
}

QString plainMenuText(const QString& text) {
    return QString(text).replace(u'&', QStringLiteral("&&"));
}

} // namespace perfscope
