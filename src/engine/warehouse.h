#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "engine/connection.h"
#include "project/connection_settings.h"

namespace tidemark {

// The server does not answer, or refuses the login.
class Unreachable : public Failure {
public:
    using Failure::Failure;
};

// An open database. It must outlive its connections.
class Warehouse {
public:
    virtual ~Warehouse() = default;
    // Safe to call from any thread. Throws Unreachable.
    virtual std::unique_ptr<Connection> connect() = 0;
};

struct OpenOptions {
    // Nothing can be written, and a DuckDB file that does not exist reads as empty and is not created.
    bool read_only = false;
    // How long to wait for a DuckDB file that another process holds, before a Failure that names the process.
    std::chrono::milliseconds patience{0};
    // What the server shows for these sessions, unless the connection sets `application_name`.
    std::string session_name = "tidemark";
};

std::unique_ptr<Warehouse> open_warehouse(const ConnectionSettings& settings, const OpenOptions& options);

}  // namespace tidemark
