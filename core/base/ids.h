// Distinct integer types for the things a trace numbers, and a vector indexed by one of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace perfscope {

enum class EventId : std::uint16_t {};
enum class ProcessId : std::uint32_t {};
enum class ThreadId : std::uint32_t {};
enum class TaskId : std::uint32_t {};
enum class CommandId : std::uint32_t {};
enum class BinaryId : std::uint32_t {};
enum class MappingId : std::uint32_t {};
enum class FrameId : std::uint32_t {};
enum class StackId : std::uint32_t {};
enum class FunctionId : std::uint32_t {};

/// Numbers the rows of one table.
using RowIndex = std::uint32_t;
/// A sample's position in time order, which is its row.
using SampleIndex = RowIndex;
/// A sample's position among the stored rows of its own event.
using EventRow = std::uint32_t;
using CpuNumber = std::uint16_t;
using Nanoseconds = std::uint64_t;
using Address = std::uint64_t;
using FileOffset = std::uint64_t;

inline constexpr Nanoseconds kNanosecondsPerSecond = 1'000'000'000;

/// Columns are too large for optionals, so they mark an absent value with these.
inline constexpr CpuNumber kNoCpu = std::numeric_limits<CpuNumber>::max();
inline constexpr EventId kNoEvent{std::numeric_limits<std::uint16_t>::max()};
inline constexpr Nanoseconds kNoTime = std::numeric_limits<Nanoseconds>::max();
inline constexpr TaskId kNoTask{std::numeric_limits<std::uint32_t>::max()};
inline constexpr MappingId kNoMapping{std::numeric_limits<std::uint32_t>::max()};
inline constexpr SampleIndex kNoSample = std::numeric_limits<SampleIndex>::max();
inline constexpr StackId kEmptyStack{0};
inline constexpr Address kLastAddress = std::numeric_limits<Address>::max();

/// Multiplying by it spreads ids over the high bits of a word, for hashing.
inline constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

template <typename Id>
constexpr std::size_t indexOf(Id id) {
    return static_cast<std::size_t>(id);
}

template <typename Id, typename T>
class IdVector : public std::vector<T> {
public:
    using std::vector<T>::vector;

    T& operator[](Id id) { return std::vector<T>::operator[](indexOf(id)); }
    const T& operator[](Id id) const { return std::vector<T>::operator[](indexOf(id)); }

    Id add(T value) {
        this->push_back(std::move(value));
        return static_cast<Id>(this->size() - 1);
    }

    struct IdIterator {
        std::size_t index;
        Id operator*() const { return static_cast<Id>(index); }
        void operator++() { ++index; }
        bool operator==(const IdIterator&) const = default;
    };
    struct IdRange {
        std::size_t count;
        IdIterator begin() const { return {0}; }
        IdIterator end() const { return {count}; }
    };
    IdRange ids() const { return {this->size()}; }
};

/// The half-open stretch [begin, end) of the trace's clock.
struct TimeRange {
    Nanoseconds begin = 0;
    Nanoseconds end = 0;

    Nanoseconds duration() const { return end - begin; }
    bool contains(Nanoseconds time) const { return begin <= time && time < end; }
    Nanoseconds overlap(TimeRange other) const {
        const Nanoseconds from = begin > other.begin ? begin : other.begin;
        const Nanoseconds to = end < other.end ? end : other.end;
        return from < to ? to - from : 0;
    }
    /// The part that lies within `bounds`; empty when they do not meet.
    TimeRange clippedTo(TimeRange bounds) const {
        const Nanoseconds from = begin > bounds.begin ? begin : bounds.begin;
        return {from, from + overlap(bounds)};
    }
    bool operator==(const TimeRange&) const = default;
};

inline constexpr TimeRange kAllTime{0, kNoTime};

} // namespace perfscope
