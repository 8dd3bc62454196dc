#include "extract/sqlite_rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "extract/sqlite_values.h"

namespace tidemark {
namespace {

std::string shown(sqlite3_value* value) {
    switch (sqlite3_value_type(value)) {
        case SQLITE_NULL:
            return "NULL";
        case SQLITE_BLOB:
            return "a blob";
        case SQLITE_TEXT:
            return in_quotes({std::string(bytes_of(value)), {}});
        case SQLITE_FLOAT:
            return fmt::format("{}", sqlite3_value_double(value));
        default:
            return std::string(bytes_of(value));
    }
}

class SqliteRows final : public RowStream {
public:
    SqliteRows(SqliteStatement statement, std::vector<SourceField> fields, std::vector<std::string> key)
        : statement_(std::move(statement)), fields_(std::move(fields)), key_(std::move(key)) {}

    void fill(Batch& batch) override {
        while (!batch.is_full() && next_row()) {
            std::size_t bytes = 0;
            for (std::size_t index = 0; index < fields_.size(); ++index) {
                sqlite3_value* const cell = value(index);
                BatchColumn& column = batch.column(index);
                if (!put_value(cell, column, batch.size())) throw misfit(index);
                const Form::Kind kind = column.form().kind;
                if (kind == Form::Kind::Text || kind == Form::Kind::Bytes) bytes += sqlite3_value_bytes(cell);
            }
            batch.end_row(bytes);
        }
    }

private:
    // A statement that has ended would start again.
    bool next_row() {
        has_ended_ = has_ended_ || !step(statement_.get());
        ++row_number_;
        return !has_ended_;
    }

    // One call for each cell, where the sqlite3_column functions would take three. Sound while one thread reads.
    [[nodiscard]] sqlite3_value* value(std::size_t index) const {
        return sqlite3_column_value(statement_.get(), static_cast<int>(index));
    }

    [[nodiscard]] std::string row_name() const {
        std::vector<std::string> parts;
        for (std::size_t index = 0; index < fields_.size(); ++index) {
            const std::string& name = fields_[index].column.name;
            if (std::ranges::count(key_, name) > 0) parts.push_back(name + " = " + shown(value(index)));
        }
        return parts.empty() ? fmt::format("row {} of those read", row_number_) : "the row " + join(parts, ", ");
    }

    [[nodiscard]] Failure misfit(std::size_t index) const {
        const SourceField& field = fields_[index];
        const int stored = sqlite3_value_type(value(index));
        if (field.form.kind == Form::Kind::Text || stored == SQLITE_BLOB)
            return unfit_value(field.name, fmt::format("has bytes that its type cannot hold in {}", row_name()),
                               "blob");
        return unfit_value(field.name,
                           fmt::format("has {} in {}, which its type cannot hold", shown(value(index)), row_name()),
                           stored == SQLITE_FLOAT ? "double" : "text");
    }

    SqliteStatement statement_;
    std::vector<SourceField> fields_;
    std::vector<std::string> key_;
    std::int64_t row_number_ = 0;
    bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<RowStream> stream_sqlite_rows(SqliteStatement statement, std::vector<SourceField> fields,
                                              std::vector<std::string> key) {
    return std::make_unique<SqliteRows>(std::move(statement), std::move(fields), std::move(key));
}

}  // namespace tidemark
