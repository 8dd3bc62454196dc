#pragma once

#include <memory>

#include "engine/row_feed.h"
#include "extract/extractor.h"
#include "sql/dialect.h"

namespace tidemark {

// Writes feeds into the warehouse's tables.
class Sink {
public:
    explicit Sink(const ConnectionSettings& warehouse);

    [[nodiscard]] bool is_postgres() const { return is_postgres_; }

    // The feed has the destination's columns in their order, as the types `carried`. Those that differ are converted
    // by the warehouse, exactly or not at all.
    Copied write(RowFeed& feed, const std::vector<Type>& carried, const Destination& destination) const;

private:
    [[nodiscard]] bool needs_converting(const Type& carried, const Type& wanted) const;
    [[nodiscard]] Sql insert_converted(const Columns& carried, const Sql& from, const Destination& destination) const;
    std::int64_t convert_in_postgres(RowFeed& feed, const Columns& carried, const Destination& destination) const;

    bool is_postgres_;
    std::unique_ptr<Dialect> dialect_;
};

// The types of values that have these forms.
std::vector<Type> types_of(const std::vector<Form>& forms);

}  // namespace tidemark
