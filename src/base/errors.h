#pragma once

#include <stdexcept>

namespace tidemark {

// A load or a statement could not be carried out: exit status 1.
class Failure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// The command line is wrong: exit status 2. Mistakes in the project's files are diagnostics instead.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace tidemark
