// The ways in which work stops early. Problems that cost only part of a trace are notices.
#pragma once

#include <exception>
#include <stdexcept>
#include <stop_token>

namespace perfscope {

/// Something could not be read or written. The message names the cause, for the user.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The user asked for something that makes no sense, such as an unknown field.
class UsageError : public Error {
public:
    using Error::Error;
};

class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "cancelled"; }
};

inline void throwIfStopped(const std::stop_token& stop) {
    if (stop.stop_requested()) {
        throw Cancelled();
    }
}

} // namespace perfscope
