#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "project/block.h"
#include "project/yaml.h"

namespace tidemark {

// The parts of a DEFINE block, before its settings are given a meaning.
struct WrittenBlock {
    Located name;
    Layer layer = Layer::Silver;
    Yaml settings{};  // Null if there are none, or if they are not valid YAML.
    std::optional<Located> query{};
    bool has_readable_settings = false;
    bool is_broken = false;  // A mistake in it has been reported.
};

// Every block of the file that has a name. After a mistake, reading goes on at the next block.
std::vector<WrittenBlock> split_blocks(const std::shared_ptr<const SourceFile>& file, Diagnostics& diagnostics);

}  // namespace tidemark
