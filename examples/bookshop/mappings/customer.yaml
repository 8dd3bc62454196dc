# Three tables, each kept in a different way, meet on the customer's key.
entity_id: CUSTOMER
mapping_groups:
  - name: shop
    tables:
      # Every change of status that there has been.
      - table: stage.status_changes
        primary_keys: [customer_id]
        ingestion_strategy: FULL_LOG
        entity_effective_timestamp_expression: changed_at
        attributes:
          - {id: status, transformation_expression: status}

      # A copy of the whole address book for each day.
      - table: stage.address_snapshots
        primary_keys: [customer_id]
        snapshot_by: copied_on
        attributes:
          - {id: street, transformation_expression: street}
          - {id: city, transformation_expression: city}

      # Only today's tier: the loyalty system overwrites its rows.
      - table: stage.loyalty
        primary_keys: [customer_id]
        ingestion_strategy: FULL
        entity_effective_timestamp_expression: awarded_at
        attributes:
          - {id: tier, transformation_expression: tier}
