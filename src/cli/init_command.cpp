#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/embedded_files.h"
#include "cli/json.h"
#include "cli/print_diagnostics.h"
#include "engine/warehouse.h"
#include "project/project.h"

namespace tidemark {
namespace {

namespace fs = std::filesystem;

// The folder of examples/ that a plain `init` copies.
constexpr std::string_view starter = "empty";
// An example that has this file gets its source tables from it.
constexpr std::string_view seed_path = "data/seed.sql";

std::vector<std::string> example_names() {
    std::vector<std::string> names;
    for (const EmbeddedFile& file : embedded_files()) {
        const std::string name = split(file.path, '/').at(1);
        if (names.empty() || names.back() != name) names.push_back(name);
    }
    return names;
}

// Their paths start at the project folder.
std::vector<EmbeddedFile> files_of(std::string_view example) {
    const std::string prefix = fmt::format("examples/{}/", lower(example));
    const std::vector<std::string> names = example_names();
    if (std::ranges::find(names, lower(example)) == names.end()) {
        const std::string suggestion = did_you_mean(example, names);
        throw UsageError(fmt::format("there is no example '{}'; the examples are {}{}{}", example, join(names, ", "),
                                     suggestion.empty() ? "" : "; ", suggestion));
    }
    std::vector<EmbeddedFile> files;
    for (const EmbeddedFile& file : embedded_files()) {
        if (file.path.starts_with(prefix)) files.push_back({file.path.substr(prefix.size()), file.content});
    }
    return files;
}

void refuse_to_overwrite(const fs::path& folder, const std::vector<EmbeddedFile>& files) {
    std::vector<std::string> taken;
    for (const EmbeddedFile& file : files) {
        // A link counts even if it leads nowhere: writing through it would make a file somewhere else.
        std::error_code unreadable;
        if (fs::exists(fs::symlink_status(folder / file.path, unreadable))) taken.emplace_back(file.path);
    }
    if (taken.empty()) return;
    throw UsageError(fmt::format("{} already has {}, and init overwrites nothing; name a new folder: tidemark init DIR",
                                 folder.string(), join(taken, ", ")));
}

// Takes back what a failed `init` wrote, so that it can be tried again.
void remove_files(const fs::path& folder, const std::vector<EmbeddedFile>& files) {
    std::error_code never_written;
    for (const EmbeddedFile& file : files) fs::remove(folder / file.path, never_written);
}

class IgnoredRows : public RowSink {
public:
    void begin(const std::vector<std::string>& /*columns*/) override {}
    void row(const Row& /*row*/) override {}
};

void run_seed(const ConnectionSettings& settings, std::string_view statements) {
    try {
        const auto warehouse = open_warehouse(settings, {});
        IgnoredRows rows;
        warehouse->connect()->run_script(std::string(statements), rows);
    } catch (const DatabaseError& error) {
        throw Failure(fmt::format("the example's tables could not be created: {}", error.what()));
    }
}

void print_json(const fs::path& folder, const InitOptions& options, const std::vector<EmbeddedFile>& files) {
    Json result = {{"status", "ok"}, {"folder", fs::canonical(folder).string()}, {"example", nullptr}};
    if (!options.example.empty()) result["example"] = lower(options.example);
    for (const EmbeddedFile& file : files) result["files"].push_back(file.path);
    print(result);
}

// `path` as one word that can be pasted into a shell.
std::string shell_word(const std::string& path) {
    const bool is_plain =
        lower(path).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-./") == std::string::npos;
    return is_plain ? path : fmt::format("'{}'", replace_all(path, "'", R"('\'')"));
}

void print_text(const fs::path& folder, const std::vector<EmbeddedFile>& files, bool has_data) {
    fmt::print("Created\n");
    for (const EmbeddedFile& file : files) fmt::print("  {}\n", file.path);
    fmt::print("\nNext\n");
    if (const fs::path way = fs::proximate(folder); way != ".") fmt::print("  cd {}\n", shell_word(way.string()));
    if (!has_data) fmt::print("  # describe an entity in model.yaml, and its source in mappings/\n  tidemark check\n");
    fmt::print("  tidemark run\n");
}

}  // namespace

int init_command(const GlobalOptions& global, const InitOptions& options) {
    const fs::path folder = options.directory.empty() ? global.folder : global.folder / options.directory;
    const std::vector<EmbeddedFile> files = files_of(options.example.empty() ? starter : options.example);
    const auto seed = std::ranges::find(files, seed_path, &EmbeddedFile::path);
    refuse_to_overwrite(folder, files);

    try {
        for (const EmbeddedFile& file : files) write_file(folder / file.path, file.content);
        if (seed != files.end()) {
            Diagnostics diagnostics;
            const auto warehouse = read_warehouse(folder, global.connection, diagnostics);
            if (!warehouse || diagnostics.has_errors()) {
                remove_files(folder, files);
                return finish_with_diagnostics(diagnostics, global.format);
            }
            run_seed(*warehouse, seed->content);
        }
    } catch (...) {
        remove_files(folder, files);
        throw;
    }

    if (global.format == Format::Json) {
        print_json(folder, options, files);
    } else {
        print_text(folder, files, seed != files.end());
    }
    return exit_success;
}

}  // namespace tidemark
