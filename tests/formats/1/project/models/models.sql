DEFINE ENTITY latest
    strategy: merge
    primary_key: id
    batch_expression: changed_at
AS (SELECT id, colour, changed_at FROM stage.items)

DEFINE ENTITY periods
    primary_key: id
    temporal: {}
AS (SELECT id, colour FROM latest)
