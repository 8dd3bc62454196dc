#include "plan/entity/entity_load.h"

#include "plan/entity/batch_history.h"
#include "plan/entity/entity_views.h"
#include "plan/entity/table_load.h"

namespace tidemark {

void plan_entity(NodePlanner& planner, const Entity& entity) {
    plan_batch_history(planner, entity);
    const EntityTracks tracks = arrange_tracks(planner, entity);
    planner.changes.declare({entity_key_column()});
    planner.plan.log_of_keys = change_log_of(planner.node, planner.planning);
    StoredColumns stored;
    for (const MappedTable& table : entity.tables) {
        std::vector<const Track*> own;
        for (const Track& track : tracks.live) {
            if (track.table == &table) own.push_back(&track);
        }
        const auto columns = plan_table_load(planner, entity, table, own);
        for (std::size_t at = 0; columns && at < own.size(); ++at) stored[own[at]->storage] = (*columns)[at];
    }
    for (const FormerFields& former : tracks.former) {
        if (!stored.contains(former.storage))
            stored[former.storage] = planner.deployment.keep(former.storage).value_or(Columns{});
    }
    deploy_entity_views(planner, entity, tracks, stored);
    planner.plan.deploys_after_failure = !planner.record.registered;
    complete_batch_history(planner);
    if (entity.tables.empty()) planner.plan.reasons.emplace_back("has no mapping");
}

}  // namespace tidemark
