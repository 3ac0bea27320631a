// Asking where a result goes, and writing it whole or not at all.
#pragma once

#include "ui/models/session.h"

#include <QWidget>

#include <filesystem>
#include <optional>
#include <string_view>

namespace perfscope {

/// `fileType` reads "CSV files (*.csv)". Absent when the user cancels.
std::optional<std::filesystem::path> askWhereToSave(QWidget* parent, const QString& suggestedName,
                                                    const QString& fileType);

/// Tells the user, through the session, that it was saved or why not.
void saveBytes(Session& session, const std::filesystem::path& target, std::string_view bytes);

QByteArray asPng(const QPixmap& picture);

} // namespace perfscope
