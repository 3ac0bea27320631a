#include "core/query/timeline/track_list.h"

#include "core/decoders/tracepoints/payload_words.h"
#include "core/query/filter.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <tuple>

namespace perfscope {

namespace {

/// More CPUs than this start collapsed, where they would push fewer threads out of sight.
constexpr std::size_t kMostCpusShownFirst = 16;
/// With more threads than this, only the first process starts open.
constexpr std::size_t kMostThreadsShownFirst = 64;

/// A track with what it sorts by.
struct RankedTrack {
    TrackKey key;
    bool isIdle = false;
    std::uint64_t samples = 0;
    SampleIndex first = std::numeric_limits<SampleIndex>::max();
    std::string_view name;
    std::int64_t number = 0;
};

struct RankedProcess : RankedTrack {
    std::vector<RankedTrack> threads;
};

bool comesBefore(const RankedTrack& left, const RankedTrack& right, TrackOrder order) {
    const auto tieBreak = [&] {
        return std::tie(left.number, left.key) < std::tie(right.number, right.key);
    };
    switch (order) {
    case TrackOrder::BusiestThreads:
    case TrackOrder::Busiest:
        if (left.isIdle != right.isIdle) {
            return right.isIdle;
        }
        return left.samples != right.samples ? left.samples > right.samples : tieBreak();
    case TrackOrder::Name:
        return left.name != right.name ? left.name < right.name : tieBreak();
    case TrackOrder::Start:
        return left.first != right.first ? left.first < right.first : tieBreak();
    case TrackOrder::Number:
        break;
    }
    return tieBreak();
}

template <typename Track>
void sortTracks(std::vector<Track>& tracks, TrackOrder order) {
    std::ranges::sort(tracks, [order](const Track& left, const Track& right) {
        return comesBefore(left, right, order);
    });
}

/// By pids where the threads of its processes have names of their own.
std::string commandFilter(const TaskTable& tasks, CommandId command) {
    const std::string& name = tasks.commands[command].text;
    std::vector<std::string> pids;
    bool isByName = !name.empty();
    for (const Process& process : tasks.processes) {
        if (process.command == command) {
            pids.push_back(fmt::format("pid == {}", process.pid));
            isByName = isByName && std::ranges::all_of(process.threads, [&](ThreadId thread) {
                           return tasks.threads[thread].name == name;
                       });
        }
    }
    return isByName ? "comm == " + quoteForFilter(name)
                    : fmt::format("{}", fmt::join(pids, " || "));
}

class TrackArranger {
public:
    TrackArranger(const Trace& trace, const TrackIndex& index, const TrackArrangement& arrangement)
        : trace_(trace),
          index_(index),
          arrangement_(arrangement),
          search_(absl::AsciiStrToLower(absl::StripAsciiWhitespace(arrangement.search))) {}

    void add(TrackKey key) {
        if (key.isSum()) {
            return;
        }
        const std::span<const SampleIndex> samples = index_.samplesOf(key);
        if ((arrangement_.hidesEmpty && samples.empty() && key.canHaveSamples()) || !isFound(key)) {
            return;
        }
        RankedTrack track{.key = key, .samples = samples.size(), .number = key.id};
        if (!samples.empty()) {
            track.first = samples.front();
        }
        if (key.kind == TrackKind::Cpu) {
            cpus_.push_back(track);
        } else if (key.kind == TrackKind::Thread) {
            addThread(track);
        } else {
            rows_.push_back({.key = key});
        }
    }

    std::vector<TrackRow> finish() && {
        const TrackOrder order = arrangement_.order;
        const bool crowdsThreads =
            cpus_.size() > kMostCpusShownFirst && threadCount_ > 0 && threadCount_ < cpus_.size();
        if (addSection(TrackKind::Cpu, cpus_.size(), !crowdsThreads)) {
            sortTracks(cpus_, order == TrackOrder::Busiest ? order : TrackOrder::Number);
            for (const RankedTrack& cpu : cpus_) {
                rows_.push_back({.key = cpu.key});
            }
        }
        if (addSection(TrackKind::Thread, threadCount_, true)) {
            sortTracks(processes_, order);
            if (arrangement_.grouping == TrackGrouping::Command) {
                addCommands();
            } else if (arrangement_.grouping == TrackGrouping::Ancestry) {
                addFamilies();
            } else {
                for (RankedProcess& process : processes_) {
                    addProcess(process, 0);
                }
            }
        }
        return std::move(rows_);
    }

private:
    bool matches(TrackKey key) const {
        return absl::StrContains(absl::AsciiStrToLower(trackLabel(trace_, key)), search_);
    }

    bool isFound(TrackKey key) const {
        return search_.empty() || matches(key) ||
               (key.kind == TrackKind::Thread &&
                matches(TrackKey::ofProcess(trace_.tasks.threads[key.thread()].process)));
    }

    void addThread(RankedTrack track) {
        const Thread& thread = trace_.tasks.threads[track.key.thread()];
        track.name = thread.name;
        track.number = thread.tid;
        track.isIdle = thread.tid == 0;

        placeOfProcess_.resize(trace_.tasks.processes.size());
        std::optional<std::size_t>& place = placeOfProcess_[thread.process];
        if (!place) {
            const Process& process = trace_.tasks.processes[thread.process];
            place = processes_.size();
            processes_.push_back({{.key = TrackKey::ofProcess(thread.process),
                                   .isIdle = track.isIdle,
                                   .name = process.name,
                                   .number = process.pid}});
        }
        RankedProcess& group = processes_[*place];
        group.samples += track.samples;
        group.first = std::min(group.first, track.first);
        group.threads.push_back(track);
        ++threadCount_;
    }

    /// A search opens every group, so that what it finds can be seen.
    template <typename Group>
    bool isOpen(const std::map<Group, bool>& choices, Group group, bool byDefault) const {
        const auto choice = choices.find(group);
        return !search_.empty() || (choice == choices.end() ? byDefault : choice->second);
    }

    bool addSection(TrackKind kind, std::size_t memberCount, bool opensByDefault) {
        if (memberCount == 0) {
            return false;
        }
        rows_.push_back({.isSection = true,
                         .key = {kind},
                         .isOpen = isOpen(arrangement_.openSections, kind, opensByDefault),
                         .memberCount = memberCount});
        return rows_.back().isOpen;
    }

    void addProcess(RankedProcess& process, std::size_t depth) {
        if (trace_.tasks.processes[process.key.process()].threads.size() <= 1) {
            rows_.push_back({.key = process.threads.front().key, .depth = depth});
            return;
        }
        const bool open =
            isOpen(arrangement_.openGroups, process.key,
                   threadCount_ <= kMostThreadsShownFirst || &process == processes_.data());
        rows_.push_back({.key = process.key,
                         .depth = depth,
                         .isOpen = open,
                         .memberCount = process.threads.size()});
        if (open) {
            sortTracks(process.threads, arrangement_.order);
            for (const RankedTrack& thread : process.threads) {
                rows_.push_back({.key = thread.key, .depth = depth + 1});
            }
        }
    }

    void addCommands() {
        struct RankedCommand : RankedTrack {
            std::vector<RankedProcess*> processes;
        };
        std::vector<RankedCommand> commands;
        std::map<CommandId, std::size_t> placeOf;
        for (RankedProcess& process : processes_) {
            const CommandId id = trace_.tasks.processes[process.key.process()].command;
            if (placeOf.try_emplace(id, commands.size()).second) {
                commands.push_back({{.key = TrackKey::ofCommand(id),
                                     .isIdle = process.isIdle,
                                     .name = process.name,
                                     .number = process.number}});
            }
            RankedCommand& command = commands[placeOf[id]];
            command.samples += process.samples;
            command.first = std::min(command.first, process.first);
            command.processes.push_back(&process);
        }
        sortTracks(commands, arrangement_.order);
        for (const RankedCommand& command : commands) {
            const bool isGroup = trace_.tasks.commands[command.key.command()].processCount > 1;
            const bool open = !isGroup || isOpen(arrangement_.openGroups, command.key, false);
            if (isGroup) {
                rows_.push_back(
                    {.key = command.key, .isOpen = open, .memberCount = command.processes.size()});
            }
            for (RankedProcess* process :
                 std::span(command.processes).first(open ? command.processes.size() : 0)) {
                addProcess(*process, isGroup ? 1 : 0);
            }
        }
    }

    /// An ancestor that has no track is shown all the same, and none of a circle is left out.
    void addFamilies() {
        const auto& all = trace_.tasks.processes;
        IdVector<ProcessId, RankedProcess*> rankedOf(all.size());
        IdVector<ProcessId, std::vector<ProcessId>> childrenOf(all.size());
        IdVector<ProcessId, std::optional<ProcessId>> placedBy(all.size());
        std::vector<ProcessId> roots;
        for (RankedProcess& ranked : processes_) {
            const ProcessId first = ranked.key.process();
            rankedOf[first] = &ranked;
            for (std::optional<ProcessId> id = first; id && !placedBy[*id]; id = all[*id].parent) {
                placedBy[*id] = first;
                const std::optional<ProcessId> parent = all[*id].parent;
                (parent && placedBy[*parent] != first ? childrenOf[*parent] : roots).push_back(*id);
            }
        }
        std::vector<std::pair<ProcessId, std::size_t>> pending;
        const auto addLater = [&](const std::vector<ProcessId>& siblings, std::size_t depth) {
            for (const ProcessId sibling : std::views::reverse(siblings)) {
                pending.emplace_back(sibling, depth);
            }
        };
        for (addLater(roots, 0); !pending.empty();) {
            const auto [id, depth] = pending.back();
            pending.pop_back();
            if (rankedOf[id] != nullptr) {
                addProcess(*rankedOf[id], depth);
            } else if (!all[id].threads.empty()) {
                rows_.push_back(
                    {.key = TrackKey::ofThread(all[id].threads.front()), .depth = depth});
            }
            addLater(childrenOf[id], depth + 1);
        }
    }

    const Trace& trace_;
    const TrackIndex& index_;
    const TrackArrangement& arrangement_;
    std::string search_;
    std::vector<RankedTrack> cpus_;
    std::vector<RankedProcess> processes_;
    IdVector<ProcessId, std::optional<std::size_t>> placeOfProcess_;
    std::size_t threadCount_ = 0;
    std::vector<TrackRow> rows_;
};

} // namespace

std::vector<TrackRow> arrangeTracks(const Trace& trace, std::span<const TrackKey> tracks,
                                    const TrackIndex& index, const TrackArrangement& arrangement) {
    TrackArranger arranger(trace, index, arrangement);
    for (const TrackKey track : tracks) {
        arranger.add(track);
    }
    return std::move(arranger).finish();
}

std::string trackLabel(const Trace& trace, TrackKey track) {
    switch (track.kind) {
    case TrackKind::Cpu:
        return fmt::format("CPU {}", track.id);
    case TrackKind::Thread:
        return trace.tasks.label(track.thread());
    case TrackKind::Process:
        return trace.tasks.label(track.process());
    case TrackKind::Command:
        return fmt::format("{} ×{}", trace.tasks.label(track.command()),
                           formatCount(trace.tasks.commands[track.command()].processCount));
    case TrackKind::Device:
        return "Device " + deviceName(track.id);
    case TrackKind::Rate:
        return trace.events[track.event()].name +
               (track.divisor() ? " / " + trace.events[*track.divisor()].name : "");
    case TrackKind::Other:
        break;
    }
    return "No CPU or thread";
}

std::string trackFilter(const Trace& trace, TrackKey track) {
    switch (track.kind) {
    case TrackKind::Cpu:
        return fmt::format("cpu == {}", track.id);
    case TrackKind::Thread:
        return fmt::format("tid == {}", trace.tasks.threads[track.thread()].tid);
    case TrackKind::Process:
        return fmt::format("pid == {}", trace.tasks.processes[track.process()].pid);
    case TrackKind::Command:
        return commandFilter(trace.tasks, track.command());
    case TrackKind::Device:
        return fmt::format("trace.dev == {}", track.id);
    case TrackKind::Rate:
    case TrackKind::Other:
        break;
    }
    return {};
}

} // namespace perfscope
