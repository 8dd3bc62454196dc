# A project of its own, since it needs clang and only a few of the sources. scripts/fuzz builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(tidemark_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/../cmake")
find_package(DuckDB REQUIRED)
find_package(fmt REQUIRED)

set(src "${PROJECT_SOURCE_DIR}/../src")
include_directories("${src}")
add_compile_options(-gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)
link_libraries(fmt::fmt xxhash)

add_library(common OBJECT target.cpp ${src}/base/text.cpp ${src}/base/time.cpp ${src}/sql/tokens.cpp)
link_libraries(common)

add_executable(times times.cpp)
add_executable(tokens tokens.cpp ${src}/sql/nesting.cpp)

set(block_sources block_syntax.cpp block_yaml.cpp diagnostics.cpp secrets.cpp settings.cpp yaml.cpp yaml_text.cpp)
list(TRANSFORM block_sources PREPEND ${src}/project/)
add_executable(blocks blocks.cpp ${block_sources})
target_link_libraries(blocks yaml-cpp)

add_executable(copy_rows copy_rows.cpp
    ${src}/engine/batch.cpp ${src}/extract/postgres_decoder.cpp ${src}/extract/source_database.cpp
    ${src}/sql/sql.cpp ${src}/sql/type.cpp)
target_link_libraries(copy_rows DuckDB::DuckDB)
