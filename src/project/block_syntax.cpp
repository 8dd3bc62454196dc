#include "project/block_syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "project/block_yaml.h"
#include "project/settings.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

// After this the end of the block is unknown.
struct SyntaxError {
    Token token;
    std::string message;
    std::string fix;
};

bool is_valid_name(std::string_view name) {
    return std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
           std::ranges::all_of(name, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
}

SyntaxError never_closed(const Token& token) {
    return {token, "this SQL string, name or comment is never closed", "add its closing mark"};
}

SyntaxError jinja(const Token& token) {
    return {token, "Jinja is not supported", "write plain SQL in a DEFINE block, and name other models as tables"};
}

class Splitter {
public:
    Splitter(std::shared_ptr<const SourceFile> file, Diagnostics& diagnostics)
        : file_(std::move(file)), text_(file_->text), yaml_(text_), diagnostics_(diagnostics) {}

    std::vector<WrittenBlock> split() {
        while (const std::optional<Token> token = take()) {
            if (token->is(";")) continue;
            const std::size_t errors = diagnostics_.error_count();
            const std::size_t count = blocks_.size();
            try {
                read_block(*token);
            } catch (const SyntaxError& error) {
                diagnostics_.error(located(error.token).span, error.message, error.fix);
                at_ = next_block(error.token.offset);
            }
            if (blocks_.size() > count) blocks_.back().is_broken = diagnostics_.error_count() > errors;
        }
        return std::move(blocks_);
    }

private:
    std::optional<Token> take() {
        const std::optional<Token> token = next_token(text_, at_);
        if (token) at_ = token->end();
        return token;
    }

    [[nodiscard]] Located located(std::size_t begin, std::size_t end) const {
        return {std::string(text_.substr(begin, end - begin)), {file_, begin, end - begin}};
    }
    [[nodiscard]] Located located(const Token& token) const { return located(token.offset, token.end()); }

    // The first block on a line after the one that holds `at`, or the end of the text.
    [[nodiscard]] std::size_t next_block(std::size_t at) const {
        while ((at = text_.find_first_not_of(" \t\n", text_.find('\n', at))) != std::string_view::npos) {
            if (starts_block(text_, at)) return at;
        }
        return text_.size();
    }

    [[nodiscard]] bool starts_jinja(const Token& token) const {
        const std::string_view pair = text_.substr(token.offset, 2);
        return pair == "{{" || pair == "{%" || pair == "{#";
    }

    void read_block(const Token& define) {
        if (define.kind == Token::Kind::Unclosed) throw never_closed(define);
        if (starts_jinja(define)) throw jinja(define);
        if (!define.is("define")) {
            throw SyntaxError{
                define, "this text is outside any DEFINE block",
                "write a model as DEFINE MART name AS (SELECT ...), with all of its query in the brackets"};
        }
        const std::optional<Token> kind = take();
        if (!kind || kind->kind != Token::Kind::Word || starts_block(text_, kind->offset)) {
            throw SyntaxError{define, "DEFINE needs a kind and a name", "write it as DEFINE MART name"};
        }
        const std::optional<Token> name = take_name();
        if (name) blocks_.push_back({located(*name)});
        const Layer layer = layer_of(*kind);
        if (!name) {
            throw SyntaxError{*kind, "this block has no name", fmt::format("write it as DEFINE {} name", kind->text)};
        }
        WrittenBlock& block = blocks_.back();
        if (!is_valid_name(name->text)) {
            throw SyntaxError{*name, fmt::format("{} is not a valid name for a block", in_quotes(block.name)),
                              "use only the letters A to Z, digits and underscores, and no digit first"};
        }
        block.layer = layer;
        read_settings(block);
        read_body(block, *name);
    }

    [[nodiscard]] Layer layer_of(const Token& kind) const {
        if (kind.is("table")) return Layer::Base;
        if (kind.is("entity")) return Layer::Silver;
        if (kind.is("mart")) return Layer::Gold;
        throw SyntaxError{kind, fmt::format("DEFINE {} is not supported", upper(kind.text)),
                          suggest(upper(kind.text), {"ENTITY", "MART", "TABLE"})};
    }

    // All of what was meant as the name, so that `a.b` and `a-b` are refused whole.
    std::optional<Token> take_name() {
        std::optional<Token> name = take();
        if (!name || name->kind == Token::Kind::Symbol || name->is("as") || starts_block(text_, name->offset))
            return {};
        at_ = std::min(text_.find_first_of(" \t\n{(;", name->offset), text_.size());
        name->text = text_.substr(name->offset, at_ - name->offset);
        return name->text.ends_with(':') && !starts_on_line_of_kind(*name) ? std::nullopt : name;
    }

    [[nodiscard]] bool starts_on_line_of_kind(const Token& name) const {
        return text_[text_.find_last_not_of(" \t", name.offset - 1)] != '\n';
    }

    void read_settings(WrittenBlock& block) {
        const std::string_view yaml = yaml_.settings_at(at_);
        const bool is_absent = trim(yaml).empty();
        if (!is_absent) block.settings = parse_yaml({file_, at_, yaml.size()}, yaml, diagnostics_);
        block.has_readable_settings = is_absent || block.settings;
        at_ += yaml.size();
    }

    void read_body(WrittenBlock& block, const Token& name) {
        const std::optional<Token> as = next_token(text_, at_);
        const bool has_query = as && as->is("as");
        if (block.layer == Layer::Base) {
            if (!has_query) return;
            block.has_readable_settings = false;
            throw SyntaxError{*as, "DEFINE TABLE takes no query", "use DEFINE ENTITY or DEFINE MART for a query"};
        }
        if (!has_query && !block.has_readable_settings) {
            at_ = next_block(name.offset);
            return;
        }
        if (!has_query) {
            throw SyntaxError{name, fmt::format("{} has no query", in_quotes(block.name)),
                              "add AS (SELECT ...) after its settings"};
        }
        at_ = as->end();
        const std::optional<Token> open = take();
        if (!open || !open->is("(")) {
            throw SyntaxError{*as, "the query must stand in brackets", "write it as AS (SELECT ...)"};
        }
        block.query = read_query(*open);
    }

    Located read_query(const Token& open) {
        std::optional<std::size_t> begin;
        std::size_t end = 0;
        std::optional<Token> semicolon;
        // A string that runs over the start of a block is the likely cause of whatever goes wrong after it.
        std::optional<Token> runaway;
        for (int depth = 1;;) {
            const std::optional<Token> token = take();
            if (!token || starts_block(text_, token->offset)) {
                if (runaway) throw never_closed(*runaway);
                throw SyntaxError{open, "the query's '(' is never closed", "look for a missing ')' in the query"};
            }
            if (token->kind == Token::Kind::Unclosed) throw never_closed(runaway.value_or(*token));
            if (starts_jinja(*token)) throw jinja(*token);
            if (!runaway && runs_into_block(*token)) runaway = token;
            if (token->is("(")) ++depth;
            if (token->is(")") && --depth == 0) break;
            if (token->is(";")) {
                semicolon = token;
                continue;
            }
            if (semicolon) {
                throw SyntaxError{*semicolon, "a block holds one query", "remove this ';', or start another block"};
            }
            if (!begin) begin = token->offset;
            end = token->end();
        }
        if (!begin) throw SyntaxError{open, "the query is empty", "write a SELECT in the brackets"};
        return located(*begin, end);
    }

    [[nodiscard]] bool runs_into_block(const Token& token) const {
        return token.text.find('\n') != std::string_view::npos && next_block(token.offset) < token.end();
    }

    std::shared_ptr<const SourceFile> file_;
    std::string_view text_;
    BlockYaml yaml_;
    Diagnostics& diagnostics_;
    std::size_t at_ = 0;
    std::vector<WrittenBlock> blocks_;
};

}  // namespace

std::vector<WrittenBlock> split_blocks(const std::shared_ptr<const SourceFile>& file, Diagnostics& diagnostics) {
    return Splitter(file, diagnostics).split();
}

}  // namespace tidemark
