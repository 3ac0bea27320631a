#include "ui/views/common/saving.h"

#include "core/base/errors.h"
#include "core/base/output_file.h"
#include "ui/models/qt_text.h"

#include <QBuffer>
#include <QFileDialog>
#include <QImageWriter>

namespace perfscope {

std::optional<std::filesystem::path> askWhereToSave(QWidget* parent, const QString& suggestedName,
                                                    const QString& fileType) {
    const QString path =
        QFileDialog::getSaveFileName(parent, QObject::tr("Save"), suggestedName, fileType);
    return path.isEmpty() ? std::nullopt : std::optional(toPath(path));
}

void saveBytes(Session& session, const std::filesystem::path& target, std::string_view bytes) {
    try {
        OutputFile file(target, session.path());
        file.write(bytes);
        file.commit();
        session.announce(QObject::tr("Saved %1").arg(fromPath(target)));
    } catch (const Error& error) {
        session.reportFailure(QString::fromUtf8(error.what()));
    }
}

QByteArray asPng(const QPixmap& picture) {
    // Qt maps this to zlib's level 1.
    constexpr int kQuickCompression = 15;
    QBuffer buffer;
    QImageWriter writer(&buffer, "png");
    writer.setCompression(kQuickCompression);
    writer.write(picture.toImage());
    return buffer.data();
}

} // namespace perfscope
