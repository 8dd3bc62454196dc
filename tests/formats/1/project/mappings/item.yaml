entity_id: item
mapping_groups:
  - name: main
    tables:
      - table: stage.items
        primary_keys: [id]
        ingestion_strategy: INCREMENTAL
        batch_expression: changed_at
        attributes:
          - {id: colour, transformation_expression: colour}
