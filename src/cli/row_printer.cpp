#include "cli/row_printer.h"

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace tidemark {
namespace {

class JsonPrinter final : public RowPrinter {
public:
    // A repeated name gets a number, since a reader of JSON would keep only one of the values.
    void begin(const std::vector<std::string>& columns) override {
        const auto holds = [](const auto& names, const std::string& name) {
            return std::find(names.begin(), names.end(), name) != names.end();
        };
        for (const std::string& column : columns) {
            std::string name = column;
            for (int number = 1; holds(keys_, json_text(name)) || (name != column && holds(columns, name)); ++number) {
                name = column + "_" + std::to_string(number);
            }
            keys_.push_back(json_text(name));
        }
    }

    void row(const Row& row) override {
        std::cout << (any_rows_ ? ",\n {" : "[{");
        any_rows_ = true;
        for (std::size_t at = 0; at < row.size(); ++at) {
            const Value& value = row[at];
            std::cout << (at == 0 ? "" : ", ") << keys_[at] << ": " << (value ? json_text(*value) : "null");
        }
        std::cout << '}';
    }

    void finish() override { std::cout << (any_rows_ ? "]\n" : "[]\n"); }

private:
    static std::string json_text(const std::string& text) {
        return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }

    std::vector<std::string> keys_;
    bool any_rows_ = false;
};

// NULL is an empty field and the empty string is `""`, as in PostgreSQL's and DuckDB's own CSV.
class CsvPrinter final : public RowPrinter {
public:
    void begin(const std::vector<std::string>& columns) override { row(Row(columns.begin(), columns.end())); }

    void row(const Row& row) override {
        for (const Value& value : row) {
            if (&value != row.data()) std::cout << ',';
            if (!value) continue;
            const bool plain = !value->empty() && value->find_first_of(",\"\r\n") == std::string::npos;
            std::cout << (plain ? *value : '"' + replace_all(*value, "\"", "\"\"") + '"');
        }
        std::cout << '\n';
    }

    void finish() override {}
};

// Holds the rows until the end, to line the columns up.
class TablePrinter final : public RowPrinter {
public:
    void begin(const std::vector<std::string>& columns) override {
        widths_.resize(columns.size());
        row(Row(columns.begin(), columns.end()));
    }

    void row(const Row& row) override {
        std::vector<std::string>& cells = lines_.emplace_back();
        for (std::size_t at = 0; at < row.size(); ++at) {
            cells.push_back(row[at].value_or("NULL"));
            widths_[at] = std::max(widths_[at], characters_in(cells.back()));
        }
    }

    void finish() override {
        if (lines_.empty()) return;
        std::vector<std::string> rules;
        for (const std::size_t width : widths_) rules.emplace_back(width, '-');
        print(lines_.front());
        print(rules);
        std::for_each(lines_.begin() + 1, lines_.end(), [this](const auto& cells) { print(cells); });
        std::cout << '(' << counted(std::ssize(lines_) - 1, "row") << ")\n";
    }

private:
    static std::size_t characters_in(const std::string& text) {
        const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; };
        return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
    }

    void print(const std::vector<std::string>& cells) const {
        for (std::size_t at = 0; at < cells.size(); ++at) {
            std::cout << cells[at];
            if (at + 1 < cells.size()) std::cout << std::string(widths_[at] - characters_in(cells[at]) + 2, ' ');
        }
        std::cout << '\n';
    }

    std::vector<std::vector<std::string>> lines_;
    std::vector<std::size_t> widths_;
};

}  // namespace

std::unique_ptr<RowPrinter> make_row_printer(Format format) {
    if (format == Format::Json) return std::make_unique<JsonPrinter>();
    if (format == Format::Csv) return std::make_unique<CsvPrinter>();
    return std::make_unique<TablePrinter>();
}

}  // namespace tidemark
