// The window: menus, the selection bar, banners, the start page or a trace, and the status bar.
#pragma once

#include "ui/models/session.h"
#include "ui/models/window/demos.h"
#include "ui/views/common/menu_command.h"

#include <QAction>
#include <QCloseEvent>
#include <QDragEnterEvent>
#include <QDropEvent>
#include <QMainWindow>
#include <QMenu>
#include <QMouseEvent>
#include <QVBoxLayout>

#include <functional>
#include <vector>

namespace perfscope {

class SelectionBar;
class TracePage;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// The session may be loading already, but has no trace yet. `view` is the tab to start on.
    explicit MainWindow(Session& session, std::string view = {});

    /// Shows it where it was last time. A first window fills a small screen.
    void showOnDesktop();

    /// With the symbol settings that are remembered for it.
    void openTrace(const std::filesystem::path& path);
    void openDemo(const Demo& demo);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    enum class Page { None, Start, Loading, Trace };
    using Condition = std::function<bool()>;

    void showRightPage();
    void replacePage(Page kind, QWidget* page);
    QWidget* createStartPage();
    QWidget* createTracePage();
    void showTab(const std::string& name);
    void rememberOpenTrace();

    // In window_menus.cpp.
    void buildMenus();
    void buildFileMenu(QMenu& menu);
    void buildExportMenu(QMenu& menu);
    void buildEditMenu(QMenu& menu);
    void buildViewMenu(QMenu& menu);
    void buildHelpMenu(QMenu& menu);
    /// The action is enabled while there is a trace and `also`, if given, holds.
    QAction* addTraceAction(QMenu& menu, const QString& text, const QKeySequence& keys,
                            const std::function<void()>& run, Condition also = {});
    void addRegistered(QMenu& menu, Menu which, int fromRank, int toRank);
    QAction* addPaneToggle(QMenu& menu, const QString& text, const QKeySequence& keys,
                           const QString& settingsKey);
    void showPanes();
    void updateActions();
    void askForTrace(const QString& title, bool isDirectory,
                     const std::function<void(const std::filesystem::path&)>& use);
    void savePicture(QWidget& widget, const std::string& name);

    Session& session_;
    std::string view_;
    QVBoxLayout* column_;
    SelectionBar* selectionBar_;
    Page pageKind_ = Page::None;
    QWidget* page_ = nullptr;
    TracePage* tracePage_ = nullptr;
    QList<QAction*> startActions_;
    QAction* showsTimeline_ = nullptr;
    QAction* showsInspector_ = nullptr;
    std::vector<std::pair<QAction*, Condition>> conditions_;
};

} // namespace perfscope
