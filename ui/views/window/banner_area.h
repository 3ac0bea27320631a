// The window's banners: failures, damage, and a file that changed.
#pragma once

#include "ui/models/session.h"

#include <QWidget>

namespace perfscope {

QWidget* createBannerArea(Session& session);

} // namespace perfscope
