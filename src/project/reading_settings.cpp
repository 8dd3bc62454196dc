#include "project/reading_settings.h"

#include <fmt/core.h>

#include "base/text.h"
#include "project/expression.h"

namespace tidemark {
namespace {

std::optional<Reconcile> read_reconcile(const Settings& settings) {
    const std::optional<Located> value = settings.text("reconcile");
    if (!value) return std::nullopt;
    if (same_name(value->text, "always")) return Reconcile{Reconcile::When::Always};
    if (same_name(value->text, "never")) return Reconcile{Reconcile::When::Never};
    const std::optional<Interval> every = parse_interval(value->text);
    if (every && every->unit != Interval::Unit::Count) return Reconcile{Reconcile::When::Every, *every};
    settings.diagnostics().error(value->span, fmt::format("'reconcile' cannot be {}", in_quotes(*value)),
                                 "use always, never or a length such as '6 hours'");
    return std::nullopt;
}

template <typename Setting, typename Value>
void set_if_given(Setting& setting, std::optional<Value> value) {
    if (value) setting = std::move(*value);
}

}  // namespace

std::vector<std::string> with_reading_keys(std::vector<std::string> keys) {
    keys.insert(keys.end(), {"batch_expression", "lookback", "reconcile", "tie_breaker", "delete_when", "snapshot_by",
                             "on_missing", "allow_shrink"});
    return keys;
}

Reading read_reading(const Settings& settings, Reading defaults) {
    Reading reading = std::move(defaults);
    set_if_given(reading.batch_expression,
                 checked_batch_expression(settings.text("batch_expression"), settings.diagnostics()));
    set_if_given(reading.lookback, settings.interval("lookback"));
    set_if_given(reading.reconcile, read_reconcile(settings));
    set_if_given(reading.tie_breaker, read_expression(settings, "tie_breaker"));
    set_if_given(reading.delete_when, read_expression(settings, "delete_when"));
    set_if_given(reading.snapshot_by, read_expression(settings, "snapshot_by"));
    set_if_given(reading.on_missing,
                 settings.choice<OnMissing>("on_missing", {{"delete", OnMissing::Delete}, {"keep", OnMissing::Keep}}));
    set_if_given(reading.allow_shrink, settings.flag("allow_shrink"));
    return reading;
}

std::optional<Ingestion> read_ingestion(const Settings& settings) {
    return settings.choice<Ingestion>("ingestion_strategy", {{"FULL", Ingestion::Full},
                                                             {"FULL_LOG", Ingestion::FullLog},
                                                             {"INCREMENTAL", Ingestion::Incremental},
                                                             {"TRANSACTIONAL", Ingestion::Transactional}});
}

void warn_of_settings_without_cursor(const Settings& settings, const Reading& reading) {
    if (reading.has_cursor()) return;
    for (const char* key : {"lookback", "reconcile"}) {
        if (!settings.has(key)) continue;
        settings.diagnostics().warning(settings.place_of(key), fmt::format("'{}' does nothing without a cursor", key),
                                       "remove it, or read by watermark with a column as 'batch_expression'");
    }
}

}  // namespace tidemark
