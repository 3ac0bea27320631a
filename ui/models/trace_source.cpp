#include "ui/models/trace_source.h"

namespace perfscope {
namespace {

/// The first names wait for no server, provided that a later naming asks it.
SymbolOptions forNamings(SymbolOptions symbols, const std::vector<NameDepth>& depths) {
    symbols.defersDownloads = depths.size() > 1;
    return symbols;
}

} // namespace

TraceSource::TraceSource(Activity& activity, std::filesystem::path path, LoadOptions options,
                         std::vector<NameDepth> depths)
    : path_(std::move(path)),
      options_(std::move(options)),
      wantedSymbols_(options_.symbols),
      depths_(std::move(depths)),
      runner_(activity) {
    connect(&activity, &Activity::becameIdle, this, &TraceSource::nameFurther);
    connect(&runner_, &QueryRunner::failed, this, [this](const QString& message) {
        cancel();
        Q_EMIT failed(message);
    });
    LoadOptions actual = options_;
    actual.symbols = forNamings(actual.symbols, depths_);
    runStep([path = path_, options = actual](Progress& progress) {
        const LoadedTrace loaded = loadTrace(path, options, progress);
        return Step{loaded, loaded.named(NameDepth::None, progress)};
    });
}

TraceSource::~TraceSource() {
    publish({});
}

bool TraceSource::awaitsNames() const {
    return isWorking() && (!profile_ || profile_->names->depth == NameDepth::None);
}

void TraceSource::rename(const SymbolOptions& symbols) {
    if (!profile_ || depths_.empty()) {
        return;
    }
    wantedSymbols_ = symbols;
    nextDepth_ = 1;
    runStep([old = loaded_, symbols = forNamings(symbols, depths_),
             depth = depths_.front()](Progress& progress) {
        const LoadedTrace loaded = old.withSymbols(symbols);
        return Step{loaded, loaded.named(depth, progress)};
    });
}

void TraceSource::cancel() {
    nextDepth_ = depths_.size();
    wantedSymbols_ = options_.symbols;
    runner_.cancel();
    Q_EMIT workChanged();
}

void TraceSource::runStep(std::function<Step(Progress&)> step) {
    progress_ = std::make_shared<Progress>();
    runner_.run(
        [step = std::move(step), progress = progress_](const std::stop_token& stop) {
            const std::stop_callback forward(stop, [&progress] { progress->cancel(); });
            return step(*progress);
        },
        [this](Step result) {
            publish(std::move(result));
            options_.symbols = wantedSymbols_;
            if (nextDepth_ == 0) {
                nameFurther();
            }
            Q_EMIT published();
            Q_EMIT workChanged();
        });
    Q_EMIT workChanged();
}

void TraceSource::publish(Step step) {
    auto old = std::make_shared<Step>(
        std::exchange(loaded_, std::move(step.loaded)),
        std::exchange(profile_, std::move(step.profile)).value_or(Profile{}));
    releaseInBackground(std::move(old));
}

void TraceSource::nameFurther() {
    if (runner_.isRunning() || nextDepth_ >= depths_.size()) {
        return;
    }
    runStep([loaded = loaded_, depth = depths_[nextDepth_++]](Progress& progress) {
        return Step{loaded, loaded.named(depth, progress)};
    });
}

} // namespace perfscope
