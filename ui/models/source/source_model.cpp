#include "ui/models/source/source_model.h"

#include "core/base/text.h"
#include "core/symbols/short_name.h"
#include "ui/models/qt_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfscope {
namespace {

constexpr std::size_t kMostListedFunctions = 1000;

FunctionEntry entryOf(const Profile& profile, const RankedFunction& ranked, std::uint64_t whole) {
    const FunctionKey key = functionKey(profile, ranked.function);
    const double share = fractionOf(ranked.cost.self, whole);
    return {key, toQString(fmt::format("{}   {}   {}", shortName(key.label), formatPercent(share),
                                       baseName(key.binary)))};
}

SourceResult findSource(const Scope& scope, const std::optional<FunctionKey>& wanted,
                        std::span<const std::filesystem::path> folders,
                        const std::stop_token& stop) {
    const Profile& profile = scope.profile;
    if (!profile.names->files) {
        return {.remark =
                    "Naming was cancelled, so there is no function to show. Reload the trace."};
    }
    const Costs costs = stackCosts(profile, scope.selection, CostSplit::ByStack, stop);
    std::vector<RankedFunction> ranking = rankFunctions(profile, costs, stop);
    SourceResult result{.remark = costs.remark};
    std::optional<FunctionChoice> choice =
        wanted ? findFunction(profile, costs, ranking, wanted->label, wanted->binary)
               : std::nullopt;
    if (choice && !choice->inlined.empty()) {
        result.remark = fmt::format("{} is inlined. This is the function in which it costs most.",
                                    shortName(choice->inlined));
    } else if (const auto hottest = choice ? std::nullopt : defaultFunction(profile, ranking)) {
        choice = {*hottest};
        if (wanted) {
            result.remark =
                fmt::format("{} has no code in this selection.", shortName(wanted->label));
        }
    }
    if (!choice) {
        return {.remark = "The selection has no samples in mapped code."};
    }
    result.annotation =
        std::make_shared<Annotation>(annotate(profile, costs, *choice, folders, stop));
    ranking.resize(std::min(ranking.size(), kMostListedFunctions));
    result.shownEntry = static_cast<int>(
        std::ranges::find(ranking, choice->function, &RankedFunction::function) - ranking.begin());
    if (result.shownEntry == std::ssize(ranking)) {
        ranking.push_back({choice->function, result.annotation->cost});
    }
    for (const RankedFunction& ranked : ranking) {
        result.entries.push_back(entryOf(profile, ranked, result.annotation->selectionCost));
    }
    return result;
}

} // namespace

SourceModel::SourceModel(Session& session, QObject* parent)
    : SessionModel(session,
                   kSampleChanges | Change::Weight | Change::Names | Change::CurrentFunction,
                   parent) {}

void SourceModel::addSourceFolder(const std::filesystem::path& folder) {
    folders_.insert(folders_.begin(), folder);
    invalidate();
}

void SourceModel::refresh() {
    query([wanted = session().currentFunction(), folders = folders_](
              const Scope& scope,
              const std::stop_token& stop) { return findSource(scope, wanted, folders, stop); },
          [this](SourceResult result) { result_ = std::move(result); });
}

} // namespace perfscope
