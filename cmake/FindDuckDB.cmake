# Defines DuckDB::DuckDB, the library with its C header.
#
# Looks under DuckDB_ROOT, then at the copy that scripts/build puts in .deps/, then at the system's.

set(fetched_duckdb "${CMAKE_CURRENT_LIST_DIR}/../.deps/duckdb")
find_path(DuckDB_INCLUDE_DIR duckdb.h HINTS "${fetched_duckdb}/include")
find_library(DuckDB_LIBRARY duckdb HINTS "${fetched_duckdb}/lib")

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(DuckDB
    REQUIRED_VARS DuckDB_LIBRARY DuckDB_INCLUDE_DIR
    REASON_FAILURE_MESSAGE "Run scripts/build, which fetches it, or set DuckDB_ROOT to where it is installed.")

if(DuckDB_FOUND AND NOT TARGET DuckDB::DuckDB)
    add_library(DuckDB::DuckDB SHARED IMPORTED)
    set_target_properties(DuckDB::DuckDB PROPERTIES
        IMPORTED_LOCATION "${DuckDB_LIBRARY}"
        INTERFACE_INCLUDE_DIRECTORIES "${DuckDB_INCLUDE_DIR}")
endif()
