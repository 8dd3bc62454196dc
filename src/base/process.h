#pragma once

#include <string>

namespace tidemark {

// From now on SIGINT or SIGTERM cancels the command, and a second one ends the process. Call it once, while the
// process has one thread.
void cancel_on_signals();

// Makes a write to a pipe that nobody reads fail, where it would end the process.
void outlive_readers();

// Writes one line, and goes on if it cannot: fmt::print would throw in the middle of a run.
void print_to_stderr(const std::string& line);

// Opens /dev/null for each standard stream that is closed. Otherwise the warehouse's file or socket would get that
// stream's number, and with it the output.
void reserve_standard_streams();

}  // namespace tidemark
