#include "ui/views/calls/call_controls.h"

#include "core/base/text.h"
#include "core/symbols/jit/script_names.h"
#include "core/symbols/short_name.h"
#include "ui/views/common/widgets.h"

#include <QAction>
#include <QComboBox>
#include <QLayoutItem>
#include <QMargins>
#include <QShortcut>
#include <QSizePolicy>
#include <QStandardItemModel>

#include <array>

namespace perfscope {
namespace {

QString describeTransform(const StackTransform& transform, std::string_view name) {
    constexpr std::array kVerbs = {"Focus: %1", "Exclude: %1", "Fold: %1", "Skip: %1"};
    return QObject::tr(kVerbs[indexOf(transform.action)]).arg(toQString(name));
}

void addShapeSwitch(QMenu& menu, Session& session, const QString& text, bool StackShape::* option) {
    QAction* action = menu.addAction(text, &menu, [&session, option](bool checked) {
        StackShape shape = session.shape();
        shape.*option = checked;
        session.setShape(shape);
    });
    action->setCheckable(true);
    const auto follow = [&session, action, option] { action->setChecked(session.shape().*option); };
    session.onChange(Change::Shape, action, follow);
    follow();
}

} // namespace

QHBoxLayout* controlRow(QWidget* owner) {
    constexpr QMargins kMargins(6, 3, 6, 3);
    constexpr int kSpacing = 8;
    auto* row = new QHBoxLayout(owner);
    row->setContentsMargins(kMargins);
    row->setSpacing(kSpacing);
    return row;
}

QLineEdit* functionSearchField(QWidget& results) {
    constexpr int kWidthInCharacters = 34;
    auto* field = new QLineEdit;
    field->setObjectName(QStringLiteral("search"));
    field->setAccessibleName(QObject::tr("Search functions"));
    field->setPlaceholderText(QObject::tr("Search functions  ( / )"));
    field->setToolTip(QObject::tr("Part of a name, in either case. Put | between alternatives."));
    field->setClearButtonEnabled(true);
    field->setMaximumWidth(field->fontMetrics().averageCharWidth() * kWidthInCharacters);

    const auto enter = [field] {
        field->setFocus();
        field->selectAll();
    };
    const auto leave = [field, &results] {
        field->clear();
        results.setFocus();
    };
    new QShortcut(Qt::Key_Slash, &results, field, enter, Qt::WidgetShortcut);
    new QShortcut(Qt::Key_Escape, field, &results, leave, Qt::WidgetShortcut);
    QObject::connect(field, &QLineEdit::returnPressed, &results,
                     [&results] { results.setFocus(); });
    return field;
}

QToolButton* menuButton(const QString& text, const QString& toolTip) {
    auto* button = new QToolButton;
    // The spaces keep the text clear of the menu's arrow.
    button->setText(text + QStringLiteral("  "));
    button->setAccessibleName(text);
    button->setToolTip(toolTip);
    button->setPopupMode(QToolButton::InstantPopup);
    button->setMenu(new QMenu(button));
    return button;
}

void addChip(QHBoxLayout& row, const QString& text, const QString& whole,
             std::function<void()> remove) {
    constexpr int kWidestChip = 300;
    auto* chip = new QToolButton;
    chip->setObjectName(QStringLiteral("chip"));
    chip->setText(plainMenuText(chip->fontMetrics().elidedText(text, Qt::ElideRight, kWidestChip)) +
                  QStringLiteral("  ×"));
    chip->setAccessibleName(QObject::tr("Remove %1").arg(whole));
    chip->setToolTip(plainToolTip(QObject::tr("%1\nClick to remove it.").arg(whole)));
    QObject::connect(chip, &QToolButton::clicked, chip, std::move(remove));
    row.addWidget(chip);
    chip->show();
}

void clearChips(QHBoxLayout& row) {
    while (const std::unique_ptr<QLayoutItem> item{row.takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
}

QComboBox* rootGroupBox(Session& session) {
    auto* box = new QComboBox;
    box->setObjectName(QStringLiteral("rootGroup"));
    box->setAccessibleName(QObject::tr("Grouping"));
    box->setToolTip(QObject::tr("What goes under each stack"));
    box->addItems({QObject::tr("Not grouped"), QObject::tr("By command"), QObject::tr("By process"),
                   QObject::tr("By thread")});
    const auto follow = [box, &session] {
        box->setCurrentIndex(static_cast<int>(session.shape().group));
    };
    follow();
    session.onChange(Change::Shape, box, follow);
    QObject::connect(box, &QComboBox::currentIndexChanged, &session, [&session](int index) {
        StackShape shape = session.shape();
        shape.group = static_cast<RootGroup>(index);
        session.setShape(shape);
    });
    return box;
}

QCheckBox* onlyScriptsBox(Session& session, QWidget* parent) {
    auto* box = new QCheckBox(QObject::tr("Only scripts"), parent);
    box->setObjectName(QStringLiteral("onlyScripts"));
    box->setToolTip(
        QObject::tr("Show only the functions of interpreted and JIT-compiled code, each with all "
                    "its tiers as one"));
    const auto follow = [box, &session] {
        box->setChecked(session.shape().onlyScripts);
        box->setVisible(session.shape().onlyScripts || hasScriptFunctions(session.profile()));
    };
    follow();
    session.onChange(Change::Shape | Change::Names, box, follow);
    QObject::connect(box, &QCheckBox::toggled, &session, [&session](bool checked) {
        StackShape shape = session.shape();
        shape.onlyScripts = checked;
        session.setShape(shape);
    });
    return box;
}

QToolButton* stacksButton(Session& session) {
    QToolButton* button =
        menuButton(QObject::tr("Stacks"), QObject::tr("Fold frames, or compare with a time range"));
    QMenu& menu = *button->menu();
    addShapeSwitch(menu, session, QObject::tr("Fold &Inlined Functions"), &StackShape::foldInlines);
    addShapeSwitch(menu, session, QObject::tr("Fold Direct &Recursion"),
                   &StackShape::foldRecursion);
    addShapeSwitch(menu, session, QObject::tr("Leave Out the I&dle Task"), &StackShape::hidesIdle);
    QAction* clear = menu.addAction(QObject::tr("Remove All &Transforms"), &menu, [&session] {
        StackShape shape = session.shape();
        shape.transforms.clear();
        session.setShape(shape);
    });
    menu.addSeparator();
    QAction* compare =
        menu.addAction(QObject::tr("Use Selected Range as &Baseline"), &menu, [&session] {
            session.setBaselineRange(*session.selection().range);
            session.announce(QObject::tr("Now select the range to compare with it."));
        });
    const auto enable = [&session, clear, compare] {
        clear->setEnabled(!session.shape().transforms.empty());
        compare->setEnabled(session.selection().range.has_value());
    };
    session.onChange(Change::Shape | Change::Range, button, enable);
    enable();
    return button;
}

ShapeBar::ShapeBar(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), chips_(new QHBoxLayout), comparison_(new QWidget) {
    auto* compareBy = new QComboBox;
    compareBy->setObjectName(QStringLiteral("compareBy"));
    compareBy->setAccessibleName(tr("Compare by"));
    compareBy->setToolTip(
        tr("Shares suit recordings of different length. "
           "Absolute costs suit two runs of the same work."));
    compareBy->addItems(
        {tr("Compare shares"), tr("Compare absolute costs"), tr("Compare each span")});
    const auto follow = [compareBy, &session] {
        const bool hasSpans =
            session.compareBy() == CompareBy::PerSpan || !session.selection().within.empty();
        qobject_cast<QStandardItemModel*>(compareBy->model())
            ->item(static_cast<int>(CompareBy::PerSpan))
            ->setEnabled(hasSpans);
        compareBy->setCurrentIndex(static_cast<int>(session.compareBy()));
    };
    follow();
    session.onChange(Change::Baseline | Change::Filter, compareBy, follow);
    connect(compareBy, &QComboBox::currentIndexChanged, &session,
            [&session](int index) { session.setCompareBy(static_cast<CompareBy>(index)); });
    controlRow(comparison_)->setContentsMargins({});
    addComparisonControl(compareBy);

    QHBoxLayout* row = controlRow(this);
    row->addWidget(comparison_);
    row->addLayout(chips_);
    row->addStretch();
    // However many chips there are, they must not widen the window.
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    session_.onChange(Change::Shape | Change::Baseline | Change::Event | Change::Weight, this,
                      [this] { showShape(); });
    showShape();
}

void ShapeBar::addComparisonControl(QWidget* control) {
    comparison_->layout()->addWidget(control);
}

void ShapeBar::showShape() {
    clearChips(*chips_);
    if (leavesOutIdle(session_.trace(), session_.selection(), session_.shape())) {
        addChip(*chips_, tr("Idle task left out"), tr("Idle task left out"), [this] {
            StackShape shape = session_.shape();
            shape.hidesIdle = false;
            session_.setShape(shape);
        });
    }
    for (const StackTransform& transform : session_.shape().transforms) {
        const std::string name = transform.target == StackTransform::Target::Binary
                                     ? std::string(baseName(transform.name))
                                     : shortName(transform.name);
        addChip(*chips_, describeTransform(transform, name),
                describeTransform(transform, transform.name), [this, transform] {
                    StackShape shape = session_.shape();
                    std::erase(shape.transforms, transform);
                    session_.setShape(shape);
                });
    }
    const bool compares = session_.baseline().has_value();
    comparison_->setVisible(compares);
    setVisible(compares || chips_->count() > 0);
}

} // namespace perfscope
