#include "graph/repeatable.h"

#include <set>
#include <string>

#include "base/text.h"

namespace tidemark {
namespace {

std::set<std::string, std::less<>> word_set(std::string_view words) {
    const std::vector<std::string> parts = split(words, ' ');
    return {parts.begin(), parts.end()};
}

}  // namespace

// `age` is left out, since with one argument it reads the clock.
bool is_repeatable_function(std::string_view name) {
    static const auto known = word_set(
        // Aggregates and windows.
        "any_value approx_count_distinct arg_max arg_min array_agg avg bit_and bit_or bit_xor bool_and bool_or corr "
        "count count_if count_star covar_pop covar_samp cume_dist dense_rank every first first_value group_concat "
        "json_agg json_group_array jsonb_agg lag last last_value lead list listagg max max_by mean median min min_by "
        "mode "
        "nth_value ntile percent_rank percentile_cont percentile_disc product quantile quantile_cont quantile_disc "
        "rank "
        "row_number stddev stddev_pop stddev_samp string_agg sum var_pop var_samp variance "
        // Numbers.
        "abs acos asin atan atan2 cbrt ceil ceiling cos degrees div exp floor gcd isfinite isinf isnan lcm ln log "
        "log10 "
        "log2 mod pi pow power radians round sign sin sqrt tan trunc width_bucket "
        // Text.
        "ascii bit_length btrim char_length character_length chr concat concat_ws contains decode encode ends_with "
        "format "
        "hash hex ilike_escape initcap instr lcase left len length like_escape lower lpad ltrim md5 not_ilike_escape "
        "not_like_escape octet_length position prefix printf regexp_extract regexp_extract_all regexp_full_match "
        "regexp_match regexp_matches regexp_replace regexp_split_to_array repeat replace reverse right rpad rtrim sha1 "
        "sha256 split split_part starts_with str_split string_split string_to_array strip_accents strpos substr "
        "substring suffix to_char to_hex to_number translate trim ucase upper "
        // Times.
        "date date_add date_bin date_diff date_part date_sub date_trunc datediff datepart datetrunc day dayname "
        "dayofmonth dayofweek dayofyear epoch epoch_ms epoch_us extract hour isodow isoyear last_day make_date "
        "make_interval make_time make_timestamp minute month monthname quarter second strftime strptime time_bucket "
        "timezone to_date to_days to_hours to_microseconds to_milliseconds to_minutes to_months to_seconds "
        "to_timestamp "
        "to_weeks to_years try_strptime week weekday weekofyear year "
        // Choices, lists, structs and JSON.
        "array_contains array_length array_position array_to_string cardinality coalesce flatten generate_series "
        "greatest if ifnull json json_array json_array_length json_build_array json_build_object json_extract "
        "json_extract_path_text json_extract_string json_object jsonb_array_elements jsonb_array_elements_text "
        "jsonb_array_length jsonb_build_array jsonb_build_object jsonb_extract_path_text least list_aggregate "
        "list_contains list_distinct list_extract list_filter list_sort list_transform list_value map nullif range row "
        "struct_extract struct_pack to_json to_jsonb typeof unnest");
    const bool is_operator = !name.empty() && name.find_first_not_of("+-*/<>=~!@#%^&|?") == std::string_view::npos;
    return is_operator || known.contains(name);
}

bool is_session_value(std::string_view name) {
    static const auto known = word_set(
        "current_catalog current_date current_role current_schema current_time current_timestamp current_user "
        "localtime "
        "localtimestamp session_user user");
    return known.contains(name);
}

bool is_relative_time(std::string_view text) {
    static const auto known = word_set("now today tomorrow yesterday");
    const std::string_view first_word = trim(text).substr(0, trim(text).find(' '));
    return known.contains(first_word);
}

}  // namespace tidemark
