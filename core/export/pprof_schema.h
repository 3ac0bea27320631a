// The field numbers of pprof's profile.proto that perfscope writes.
#pragma once

#include <protozero/types.hpp>

namespace perfscope::pprof {

enum class Profile : protozero::pbf_tag_type {
    SampleType = 1,
    Sample = 2,
    Mapping = 3,
    Location = 4,
    Function = 5,
    StringTable = 6,
    DurationNanos = 10,
    Comment = 13,
};
enum class ValueType : protozero::pbf_tag_type { Type = 1, Unit = 2 };
enum class Sample : protozero::pbf_tag_type { LocationId = 1, Value = 2, Label = 3 };
enum class Label : protozero::pbf_tag_type { Key = 1, Text = 2 };
enum class Mapping : protozero::pbf_tag_type {
    Id = 1,
    MemoryLimit = 3,
    Filename = 5,
    BuildId = 6,
    HasFunctions = 7,
    HasFilenames = 8,
    HasLineNumbers = 9,
    HasInlineFrames = 10,
};
enum class Location : protozero::pbf_tag_type { Id = 1, MappingId = 2, Address = 3, Line = 4 };
enum class Line : protozero::pbf_tag_type { FunctionId = 1, Line = 2 };
enum class Function : protozero::pbf_tag_type { Id = 1, Name = 2, Filename = 4 };

} // namespace perfscope::pprof
