#include "core/decoders/pairs/pairing.h"

#include "core/base/parallel.h"
#include "core/decoders/event_reach.h"
#include "core/decoders/pairs/span_namer.h"
#include "core/decoders/pairs/track_finish.h"

#include <ranges>

namespace perfscope {
namespace {

/// A span that has begun and not ended.
struct Unfinished {
    const EventPair* pair = nullptr;
    std::uint64_t key = 0;
    std::uint32_t track = 0;
    std::uint32_t position = 0;
    /// For a block request: what is still to complete, and whether it will be issued again.
    std::uint32_t sectorsLeft = 0;
    bool awaitsRetry = false;
};

/// The spans that an end may belong to, the latest last.
struct Candidates {
    std::vector<Unfinished> unfinished;
    /// With Repeat::Queues: those that have ended since there was last none unfinished.
    std::vector<Unfinished> ended;
};

/// One sample of a pair's event.
struct Occurrence {
    const PairEnd& end;
    SampleIndex sample;
    PairKind kind;
    std::uint32_t owner;
    std::uint64_t key;
    std::uint16_t name;
    std::uint32_t sectorCount;
    /// Its match is not found by its owner alone.
    bool isShared;
};

class Pairing {
public:
    Pairing(const Trace& trace, const PairEvents& events, PairedSpans& paired)
        : trace_(trace),
          events_(events),
          sets_(paired.sets),
          namer_(trace, paired),
          lost_(trace.gaps) {
        for (const EventPair& pair : events.pairs()) {
            const Event& event = trace.events[pair.begin];
            Kind& kind = kinds_[pair.rule->kind];
            const bool isWide = isOpenedSystemWide(event).value_or(false);
            kind.missesCpus = kind.missesCpus || fewerCpusOf(trace, event, isWide);
            kind.seesAllRequests = isOpenedSystemWide(event).value_or(true);
            kind.owners.resize(factsOf(pair.rule->kind).owner == PairOwner::Thread
                                   ? trace.tasks.threads.size()
                                   : kMostCpus);
        }
    }

    void add(SampleIndex sample) {
        for (const PairEnd& end : events_.endsOf(trace_.samples.event[sample])) {
            if (const std::uint32_t owner = ownerOf(end, sample);
                owner != kNoTrack && !end.pair->isSampled.load(std::memory_order_relaxed) &&
                !isCopy(end, sample)) {
                const Occurrence found = read(end, sample, owner);
                switch (end.role) {
                case PairRole::Begins:
                    begin(found);
                    break;
                case PairRole::Ends:
                    finish(found);
                    break;
                case PairRole::Requests:
                    request(found);
                    break;
                case PairRole::Retries:
                    retry(found);
                }
            }
        }
    }

    void finishTracks(const std::stop_token& stop) {
        for (const PairKind kind : sets_.ids()) {
            std::vector<PairedTrack>& tracks = sets_[kind].tracks;
            parallelFor(tracks.size(), [&](std::size_t track) {
                throwIfStopped(stop);
                finishTrack(trace_, kind, lost_, kinds_[kind].missesCpus, tracks[track]);
            });
            std::ranges::sort(tracks, {}, &PairedTrack::owner);
        }
    }

private:
    static constexpr std::uint32_t kNoTrack = UINT32_MAX;
    struct Owner {
        std::uint32_t track = kNoTrack;
        Candidates candidates;
    };
    struct Kind {
        /// By thread or CPU. Devices are few, and are searched for.
        std::vector<Owner> owners;
        bool missesCpus = false;
        bool seesAllRequests = true;
    };
    /// For the spans that go by something else than their owner.
    using SharedKey = std::tuple<const EventPair*, std::uint64_t, std::uint64_t>;

    /// perf now and then writes a stretch of records twice. Recursion under a coarse clock looks
    /// the same, so calls are taken as they come.
    bool isCopy(const PairEnd& end, SampleIndex sample) const {
        const SampleTable& samples = trace_.samples;
        const auto isSame = [sample](const auto& column) {
            return column[sample] == column[sample - 1];
        };
        const auto isSameInRows = [&](const auto& column) {
            return column.empty() || column[samples.row[sample]] == column[samples.row[sample - 1]];
        };
        return sample > 0 && isSame(samples.time) && isSame(samples.event) &&
               isSame(samples.task) && isSame(samples.cpu) &&
               end.pair->rule->kind != PairKind::Call && isSameInRows(end.keys) &&
               isSameInRows(end.devices) && isSameInRows(end.labels);
    }

    /// kNoTrack where the sample does not say.
    std::uint32_t ownerOf(const PairEnd& end, SampleIndex sample) const {
        const SampleTable& samples = trace_.samples;
        const PairOwner owner = factsOf(end.pair->rule->kind).owner;
        if (owner == PairOwner::Thread) {
            const TaskId task = samples.task[sample];
            return task == kNoTask ? kNoTrack : indexOf(trace_.tasks.tasks[task].thread);
        }
        if (owner == PairOwner::Cpu) {
            return samples.cpu[sample] == kNoCpu ? kNoTrack : samples.cpu[sample];
        }
        return end.devices.empty() ? 0 : end.devices[samples.row[sample]];
    }

    Occurrence read(const PairEnd& end, SampleIndex sample, std::uint32_t owner) {
        const PairKind kind = end.pair->rule->kind;
        const auto valueIn = [row = trace_.samples.row[sample]](const auto& column) {
            return column.empty() ? 0 : column[row];
        };
        const std::uint32_t sectors = valueIn(end.sectorCounts);
        // A request without data has the sector 0 or all ones, as it happens.
        const std::uint64_t key =
            kind == PairKind::Block && sectors == 0 ? UINT64_MAX : valueIn(end.keys);
        // Each CPU has an idle task, and all of them have the tid 0.
        const bool isShared = kind == PairKind::Block || kind == PairKind::Asked ||
                              (factsOf(kind).owner == PairOwner::Thread &&
                               trace_.tasks.isIdle(trace_.samples.task[sample]));
        return {end, sample, kind, owner, key, namer_.nameOf(end, sample), sectors, isShared};
    }

    SharedKey sharedKeyOf(const Occurrence& at) const {
        const EventPair* pair = at.end.pair;
        if (at.kind == PairKind::Block) {
            return SharedKey{pair, std::uint64_t{at.owner} << 16 | at.name, at.key};
        }

        const Task& task = trace_.tasks.tasks[trace_.samples.task[at.sample]];
        const CpuNumber cpu = trace_.samples.cpu[at.sample];
        if (at.kind != PairKind::Asked) {
            return {nullptr, indexOf(at.kind), cpu};
        }
        const std::array<std::uint64_t, 4> byAgreement{
            std::uint64_t{at.owner} << 16 | (task.tid == 0 ? cpu : 0), cpu,
            indexOf(trace_.tasks.threads[task.thread].process), at.key};
        return SharedKey{pair, 0, byAgreement[indexOf(pair->agreement)]};
    }

    Candidates& candidatesOf(const Occurrence& at) {
        return at.isShared ? shared_[sharedKeyOf(at)] : kinds_[at.kind].owners[at.owner].candidates;
    }

    PairedSpan& spanOf(const Unfinished& span) {
        return sets_[span.pair->rule->kind].tracks[span.track].spans[span.position];
    }

    /// Adds an open span of no length.
    void append(const Occurrence& at, bool lacksBegin, Unfinished& added) {
        std::vector<PairedTrack>& tracks = sets_[at.kind].tracks;
        std::uint32_t& track = factsOf(at.kind).owner == PairOwner::Device
                                   ? deviceTracks_.try_emplace(at.owner, kNoTrack).first->second
                                   : kinds_[at.kind].owners[at.owner].track;
        if (track == kNoTrack) {
            track = static_cast<std::uint32_t>(tracks.size());
            tracks.push_back({at.owner, trace_.samples.time.data(), trace_.span});
        }
        Column<PairedSpan>& spans = tracks[track].spans;
        // Member by member, since a copy of the whole would wait for each of its small parts.
        PairedSpan& span = spans.emplace_back();
        span.first = span.last = at.sample;
        span.name = at.name;
        span.doubts = lacksBegin ? SpanDoubts{.openBegin = true} : SpanDoubts{.openEnd = true};
        added.pair = at.end.pair;
        added.key = at.key;
        added.track = track;
        added.position = static_cast<std::uint32_t>(spans.size() - 1);
        added.sectorsLeft = at.sectorCount;
    }

    void begin(const Occurrence& at) {
        auto& unfinished = candidatesOf(at).unfinished;
        const Repeat repeat = factsOf(at.kind).repeat;
        if (repeat == Repeat::Replaces) {
            unfinished.clear();
        } else if (repeat != Repeat::Nests) {
            const auto same = std::ranges::find_if(unfinished, [&](const Unfinished& each) {
                return each.key == at.key && (repeat == Repeat::Continues || each.awaitsRetry);
            });
            if (same != unfinished.end()) {
                same->awaitsRetry = false;
                return;
            }
        }
        append(at, false, unfinished.emplace_back());
        if (!requests_.empty()) {
            noteDelay(at, unfinished.back());
        }
    }

    bool matches(const Occurrence& at, const Unfinished& span) {
        // The exit of rt_sigreturn has no number.
        return span.pair == at.end.pair && span.key == at.key &&
               (at.kind != PairKind::Syscall || at.name == spanOf(span).name ||
                at.name == SpanNamer::kUnknown);
    }

    void close(const Occurrence& at, const Unfinished& unfinished) {
        PairedSpan& span = spanOf(unfinished);
        span.last = at.sample;
        span.doubts.openEnd = false;
        // What rt_sigreturn leaves in the register is the interrupted code's own.
        if (!at.end.errors.empty() && (at.kind != PairKind::Syscall || at.name == span.name)) {
            span.error = at.end.errors[trace_.samples.row[at.sample]];
        }
    }

    void finish(const Occurrence& at) {
        Candidates& candidates = candidatesOf(at);
        auto& unfinished = candidates.unfinished;
        const auto found = std::find_if(unfinished.rbegin(), unfinished.rend(),
                                        [&](const Unfinished& each) { return matches(at, each); });
        const Repeat repeat = factsOf(at.kind).repeat;
        if (found == unfinished.rend()) {
            if (repeat == Repeat::Replaces) {
                unfinished.clear();
            }
            finishAlone(at);
        } else if (repeat == Repeat::Queues) {
            finishQueued(at, candidates);
        } else {
            close(at, *found);
            // Those above it in a stack were left without a return, as by longjmp.
            unfinished.erase(found.base() - 1,
                             repeat == Repeat::Nests ? unfinished.end() : found.base());
        }
        if (at.isShared && candidatesOf(at).unfinished.empty()) {
            shared_.erase(sharedKeyOf(at));
        }
    }

    /// An end without a beginning.
    void finishAlone(const Occurrence& at) {
        // A guest's first entry ends no exit, and a request that became a flush completes twice.
        if (at.kind == PairKind::Kvm || (at.kind == PairKind::Block && at.sectorCount == 0) ||
            (at.kind == PairKind::Syscall && finishExecOfSibling(at))) {
            return;
        }
        Unfinished span;
        append(at, true, span);
        if (at.name != SpanNamer::kUnknown) {
            close(at, span);
        }
    }

    /// A thread that calls execve returns under the id of its process's first thread.
    bool finishExecOfSibling(const Occurrence& at) {
        if (!sets_[at.kind].names[at.name].starts_with("execve")) {
            return false;
        }
        const TaskTable& tasks = trace_.tasks;
        const std::int32_t pid = tasks.tasks[trace_.samples.task[at.sample]].pid;
        for (const PairedTrack& track : sets_[at.kind].tracks | std::views::reverse) {
            auto& unfinished = kinds_[at.kind].owners[track.owner].candidates.unfinished;
            if (!unfinished.empty() && matches(at, unfinished.back()) &&
                tasks.processes[tasks.threads[ThreadId{track.owner}].process].pid == pid) {
                close(at, unfinished.back());
                unfinished.clear();
                return true;
            }
        }
        return false;
    }

    // The latest request takes the completion for now, so that one whose own was missed never gets
    // a much later one. Once all have completed, none was missed, and they take them in order.
    void finishQueued(const Occurrence& at, Candidates& candidates) {
        Unfinished request = candidates.unfinished.back();
        candidates.unfinished.pop_back();
        if (at.sectorCount > 0 && at.sectorCount < request.sectorsLeft) {
            Occurrence rest = at;
            request.key = rest.key += at.sectorCount;
            request.sectorsLeft -= at.sectorCount;
            candidatesOf(rest).unfinished.push_back(request);
            return;
        }
        close(at, request);
        if (!candidates.unfinished.empty() || !candidates.ended.empty()) {
            candidates.ended.push_back(request);
        }
        if (candidates.unfinished.empty()) {
            std::vector<PairedSpan> byEnd;
            byEnd.reserve(candidates.ended.size());
            for (const Unfinished& each : candidates.ended) {
                byEnd.push_back(spanOf(each));
            }
            std::ranges::sort(candidates.ended, {}, &Unfinished::position);
            for (std::size_t index = 0; index < byEnd.size(); ++index) {
                spanOf(candidates.ended[index]).last = byEnd[index].last;
                spanOf(candidates.ended[index]).error = byEnd[index].error;
            }
        }
    }

    void retry(const Occurrence& at) {
        if (auto& unfinished = candidatesOf(at).unfinished; !unfinished.empty()) {
            unfinished.back().awaitsRetry = true;
        }
    }

    /// A softirq is asked for on its own CPU, and a work item from anywhere.
    static SharedKey requestKeyOf(const Occurrence& at) {
        return {at.end.pair, factsOf(at.kind).owner == PairOwner::Cpu ? at.owner : 0, at.key};
    }

    void request(const Occurrence& at) {
        const Nanoseconds time = trace_.samples.time[at.sample];
        if (kinds_[at.kind].seesAllRequests) {
            // A softirq may be raised again before it runs; a work item only if it was cancelled.
            Nanoseconds& since = requests_.try_emplace(requestKeyOf(at), time).first->second;
            since = at.kind == PairKind::Softirq ? since : time;
        }
    }

    void noteDelay(const Occurrence& at, const Unfinished& span) {
        const auto asked = requests_.extract(requestKeyOf(at));
        const Nanoseconds time = trace_.samples.time[at.sample];
        if (asked && !lost_.firstLoss({asked.mapped(), time}, kNoCpu)) {
            sets_[at.kind].hasDelays = true;
            std::vector<Nanoseconds>& delays = sets_[at.kind].tracks[span.track].delays;
            delays.resize(span.position, kNoTime);
            delays.push_back(time - asked.mapped());
        }
    }

    const Trace& trace_;
    const PairEvents& events_;
    IdVector<PairKind, PairedSet>& sets_;
    SpanNamer namer_;
    LostStretches lost_;
    IdVector<PairKind, Kind> kinds_ = IdVector<PairKind, Kind>(kPairKindCount);
    absl::flat_hash_map<std::uint32_t, std::uint32_t> deviceTracks_;
    absl::flat_hash_map<SharedKey, Candidates> shared_;
    absl::flat_hash_map<SharedKey, Nanoseconds> requests_;
};

} // namespace

void pairSamples(const Trace& trace, const PairEvents& events, PairedSpans& paired,
                 const std::stop_token& stop) {
    Pairing pairing(trace, events, paired);
    const SampleIndex timed = trace.samples.lowerBound(kNoTime);
    for (SampleIndex sample = 0; sample < timed; ++sample) {
        if (sample % RowSet::kBlockSize == 0) {
            throwIfStopped(stop);
        }
        pairing.add(sample);
    }
    pairing.finishTracks(stop);
}

} // namespace perfscope
